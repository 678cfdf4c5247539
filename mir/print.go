package mir

import (
	"fmt"
	"math"
)

// String prints the function as a YAML document, with its body as llc prints it.
func (f *Function) String() string { return string(f.AppendTo(nil)) }

// AppendTo appends what String returns.
func (f *Function) AppendTo(out []byte) []byte {
	out = f.appendHeader(append(out, "---\n"...))
	out = append(appendKey(out, "body"), " |\n"...)
	return append(f.appendBody(out), "...\n"...)
}

// Body prints the blocks, indented as they are under "body:".
func (f *Function) Body() string { return string(f.appendBody(nil)) }

const (
	blankLine   = "  \n"
	instrIndent = "    "
)

func (f *Function) appendBody(out []byte) []byte {
	for i, b := range f.Blocks {
		if i > 0 {
			out = append(out, blankLine...)
		}
		out = appendInt(append(out, "  bb."...), int64(b.ID))
		out = append(append(out, b.label...), ":\n"...)
		start := len(out)
		if !b.edgesGuessed && (len(b.Succs) > 0 || i+1 < len(f.Blocks) && len(f.impliedSuccessors(i)) > 0) {
			out = b.appendSuccessors(out)
		}
		if out = b.appendLiveIns(out); len(out) > start && b.First != nil {
			out = append(out, blankLine...)
		}
		out = f.appendInstrs(out, b)
	}
	return out
}

func (b *Block) appendSuccessors(out []byte) []byte {
	const hexDigits = "0123456789abcdef"
	out = append(out, instrIndent+"successors:"...)
	share := unknownShare(b.probabilities)
	for i, p := range b.probabilities {
		if p == UnknownProbability {
			p = share
		}
		out = appendInt(append(appendSeparator(out, i), "%bb."...), int64(b.Succs[i].ID))
		out = append(out, "(0x"...)
		for shift := 28; shift >= 0; shift -= 4 {
			out = append(out, hexDigits[p>>shift&15])
		}
		out = append(out, ')')
	}
	return append(out, '\n')
}

// appendSeparator appends what goes before item i of a list that follows a word.
func appendSeparator(out []byte, i int) []byte {
	if i == 0 {
		return append(out, ' ')
	}
	return append(out, ',', ' ')
}

const allLanes = math.MaxUint64

// partialLiveIn is a live-in register of which only some parts are live.
type partialLiveIn struct {
	reg   Reg
	lanes uint64
}

func (b *Block) appendLiveIns(out []byte) []byte {
	if len(b.LiveIns)+len(b.foreignLiveIns) == 0 {
		return out
	}
	out = append(out, instrIndent+"liveins:"...)
	for i, r := range b.LiveIns {
		lanes := uint64(allLanes)
		if part, ok := b.liveLanes[i]; ok && part.reg == r {
			lanes = part.lanes
		}
		out = appendLiveIn(appendSeparator(out, i), physRegName(b.names, r), lanes)
	}
	for i, text := range b.foreignLiveIns {
		out = append(appendSeparator(out, len(b.LiveIns)+i), text...)
	}
	return append(out, '\n')
}

func appendLiveIn(out []byte, name string, lanes uint64) []byte {
	out = append(append(out, '$'), name...)
	if lanes != allLanes {
		out = fmt.Appendf(out, ":0x%016X", lanes)
	}
	return out
}

func (f *Function) appendInstrs(out []byte, b *Block) []byte {
	inBundle := false
	for in := b.First; in != nil; in = in.Next {
		out = append(out, instrIndent...)
		if inBundle {
			out = append(out, "  "...)
		}
		out = f.appendInstr(out, in)
		continues := in.Next != nil && in.Next.Flags&BundledWithPrev != 0
		switch {
		case continues && !inBundle:
			out = append(out, " {"...)
		case inBundle && !continues:
			out = append(out, "\n"+instrIndent+"}"...)
		}
		out, inBundle = append(out, '\n'), continues
	}
	return out
}
