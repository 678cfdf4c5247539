package interp

import (
	"slices"

	"rwc/mir"
	"rwc/target"
	"rwc/term"
)

// Contraction is a sum that may take in a product with one rounding, for both have the contract flag.
type Contraction struct{ Product, Sum *mir.Instr }

// productCells returns the cells that keep in's products until a sum reads them: for
// each, its rounded value and its two factors, whose registers may be overwritten meanwhile.
func (m *Machine) productCells(in *mir.Instr) [][3]*cell {
	if m.products == nil {
		m.products = map[*mir.Instr][][3]*cell{}
	}
	if m.products[in] == nil {
		perLane := m.processor.Storage(m.f, in.Operands[0].Reg) == target.PerLane
		for _, product := range m.Meaning(in).Products {
			var cells [3]*cell
			for i := range cells {
				cells[i] = &cell{bits: product.Value.Bits, perLane: perLane}
			}
			m.products[in] = append(m.products[in], cells)
		}
	}
	return m.products[in]
}

// keepProducts appends the contents of the step's product cells, if a sum will want them.
func (c *compiler) keepProducts(results []*term.Term, substitute func(*term.Term) *term.Term) []*term.Term {
	if !slices.ContainsFunc(c.options.Contractions, func(pair Contraction) bool { return pair.Product == c.step.in }) {
		return results
	}
	for i, cells := range c.productCells(c.step.in) {
		product := c.step.meaning.Products[i]
		c.step.writes, results = append(c.step.writes, cells[:]...), append(results, substitute(product.Value), substitute(product.A), substitute(product.B))
	}
	return results
}

// undefiningContracted leaves undefined the bits of a sum that contraction could change.
func (c *compiler) undefiningContracted(sum target.Sum, value *term.Term, substitute func(*term.Term) *term.Term) *term.Term {
	changed := value.Like(0)
	for _, pair := range c.options.Contractions {
		if pair.Sum != c.step.in {
			continue
		}
		for _, cells := range c.productCells(pair.Product) {
			product := target.Product{Value: c.cellValue(cells[0]), A: c.cellValue(cells[1]), B: c.cellValue(cells[2])}
			for i, addend := range sum.Addends {
				fused := sum.TakingIn(product, substitute(addend), substitute(sum.Addends[1-i]), value)
				// The bits of a NaN depend on which factor takes the sign, among other things.
				payload := term.Ite(term.IsNaN(fused), term.Not(term.QuietNaN(value.Bits)), value.Like(0))
				changed = term.Or(changed, term.Or(term.Xor(value, fused), payload))
			}
		}
	}
	return c.withGarbage(value, changed)
}
