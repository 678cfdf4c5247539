// Package mir holds LLVM Machine IR: its text form, functions, def-use chains
// and control-flow analyses. It knows no target, and of rwc it imports only
// internal/diag.
package mir
