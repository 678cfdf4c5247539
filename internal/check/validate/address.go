package validate

import (
	"slices"

	"rwc/term"
)

// Most rewrites of accesses move constants about. With addresses kept as a base and an offset, the two
// sides then come out as the same terms, and there is nothing to search.

// offsetBy is address + offset, with the constants of the sum added up.
func offsetBy(address *term.Term, offset uint64) *term.Term {
	addends, own := term.Addends(address)
	return term.Add(term.Sum(address.Bits, addends...), address.Like(own+offset))
}

// distance is address - start, which is a constant if they differ only in their offsets.
func (p *problem) distance(address, start *term.Term) *term.Term {
	left, leftOffset := term.Addends(address)
	right, rightOffset := term.Addends(start)
	if slices.EqualFunc(left, right, p.areAlike) {
		return address.Like(leftOffset - rightOffset)
	}
	return term.Sub(address, start)
}

// covers holds if the extent has the address, which is that of one of a's bytes.
func (p *problem) covers(e extent, a access, address *term.Term) *term.Term {
	first, isFixed := p.distance(a.Address, e.start).Constant()
	if bytes, isSized := e.bytes.Constant(); isFixed && isSized && first < bytes && uint64(a.Bits/8) <= bytes-first {
		return term.Bool(true)
	}
	return term.ULt(term.Sub(address, e.start), e.bytes)
}
