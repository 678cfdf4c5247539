package syntax

import "slices"

// advice is a note for a mistake that comes from the habits of another language, or "".
func (it *Item) advice(e *Error) string {
	words := it.Tokens()
	at := slices.IndexFunc(words, func(word Name) bool { return word.Pos.Offset >= e.Pos.Offset })
	if at < 1 {
		return ""
	}
	found, previous := words[at], words[at-1]
	if found.Pos.Offset != e.Pos.Offset {
		found = Name{} // the end of a line
	}
	first := words[slices.IndexFunc(words, func(word Name) bool { return word.Pos.Line == previous.Pos.Line })]
	inReplacement := slices.ContainsFunc(words[:at], func(word Name) bool { return word.Value == "=>" })
	isOperand := found.Type == valueToken || found.Type == constantToken
	switch {
	case found.Value == "->" && it.Keyword != "banks":
		return "the replacement follows `=>`"
	case found.Value == "and" || found.Value == "or":
		return "conditions are joined with `&&` and `||`"
	case found.Value == "=" && (first.Value == "where" || first.Value == "if"):
		return "`==` compares"
	case first.Value == "if" && !inReplacement:
		return "a guard is written `where CONDITION`"
	case isOperand && previous.Value == "=":
		return "`COPY " + found.Value + "` forwards a value"
	case isOperand && previous.Type == wordToken && at > 1 && words[at-2].Value == "(":
		return "instructions do not nest: give each a line of its own, and name its result"
	case found.Value == "." && previous.Value == "llvm":
		return "the name of an intrinsic starts with `@`"
	}
	return ""
}
