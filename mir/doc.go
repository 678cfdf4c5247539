// Package mir holds LLVM Machine IR: its text form, functions, def-use chains
// and control-flow analyses. It knows no target and imports no other rwc package.
package mir
