// Package dsl reads .rules files: grammar, type checking against a target, and
// formatting. Its product is the Rule, a list of flat Expansions that the
// matcher, the engine and the checkers share. It may import mir, term and target.
package dsl
