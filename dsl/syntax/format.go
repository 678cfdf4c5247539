package syntax

import "slices"

// Format lays out a file. It changes only white space, and drops a comma that
// ends a list of rows. Where the author broke a long statement, the break stays.
func Format(file, text string) (string, []*Error) {
	var errs []*Error
	for _, item := range Split(file, text) {
		if _, err := item.Parse(); err != nil {
			errs = append(errs, err)
		}
	}
	if errs != nil {
		return "", errs
	}
	formatted := layOut(text)
	before, after := meaningful(text), meaningful(formatted)
	for i := range before {
		if i >= len(after) || before[i].text != after[i].text {
			return "", []*Error{{Pos: before[i].pos(file), Message: "this cannot be formatted: it would read differently in the usual layout"}}
		}
	}
	return formatted, nil
}

// meaningful lists the tokens that formatting must leave as they are, and marks those that start a declaration.
func meaningful(text string) []token {
	tokens, starts := split(text)
	for _, start := range starts {
		tokens[start].text = "\n" + tokens[start].text
	}
	return slices.DeleteFunc(tokens, func(t token) bool { return t.isTrivia() || t.text == "," })
}

func layOut(text string) string {
	tokens, starts := split(text)
	p := printer{tokens: tokens}
	for i := range tokens {
		t := &tokens[i]
		if p.startsDeclaration = len(starts) > 0 && starts[0] == i; p.startsDeclaration {
			starts = starts[1:]
		}
		switch {
		case t.kind == eolToken:
			p.breakLine = true
		case t.kind == commentToken:
			p.comment(i, starts)
		case t.text != "," || !p.endsRows(i, starts):
			p.token(i)
		}
	}
	if p.last != nil {
		p.put("\n")
	}
	return p.out.String()
}
