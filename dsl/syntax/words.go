package syntax

import "slices"

// PatternWords lists the bare words of a declaration, up to its `=>` if it has one.
func (item *Item) PatternWords() []string { return words(item.beforeArrow()) }

// RootWords lists, without parsing a rule, words from which its root's opcode is
// sure to follow: those of its header, and of its last instruction. If a
// sub-pattern comes after that instruction, they are all its PatternWords.
func (item *Item) RootWords() []string {
	tokens := item.beforeArrow()
	open := slices.IndexFunc(tokens, func(t token) bool { return t.text == "{" })
	for end := len(tokens); end > open+1; {
		start := end
		for start > open+1 && tokens[start-1].kind != eolToken {
			start--
		}
		line := slices.DeleteFunc(slices.Clone(tokens[start:end]), func(t token) bool { return t.kind == commentToken })
		switch {
		case len(line) == 0 || line[0].kind == keywordToken:
			end = start - 1
		case line[0].kind == callToken:
			return words(tokens)
		default:
			return append(words(tokens[:open+1]), words(line)...)
		}
	}
	return words(tokens)
}

func (item *Item) beforeArrow() []token {
	if arrow := slices.IndexFunc(item.tokens, func(t token) bool { return t.text == "=>" }); arrow >= 0 {
		return item.tokens[:arrow]
	}
	return item.tokens
}

func words(tokens []token) (list []string) {
	for _, t := range tokens {
		if t.kind == wordToken || t.kind == callToken {
			list = append(list, t.text)
		}
	}
	return list
}
