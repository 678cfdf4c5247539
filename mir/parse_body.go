package mir

import (
	"math"
	"slices"
	"strings"
)

// blockRef is a mention of a block, which may be defined further down.
type blockRef struct {
	number         uint64
	offset, length int
}

// successor is an entry of a "successors:" line.
type successor struct {
	from        *Block
	number      uint64
	probability Probability
}

func (p *Parser) parseBody(body Node) {
	if !body.Exists() || body.scalar() == "''" {
		return
	}
	if body.text[0] != '|' {
		p.failAt(body.offset, 1, "expected `|`, with the body on the lines below")
	}
	p.text, p.pos = p.doc.Text[:body.offset+len(body.text)], body.offset+lineLength(body.text)
	p.line = int32(p.doc.Line + strings.Count(p.text[:p.pos], "\n"))
	var b *Block
	bundleAt := 0 // the offset of the open bundle's brace
	for p.pos < len(p.text) {
		switch c := p.skipBlanks(); {
		case c == '\n':
			p.nextLine()
		case c == '#':
			p.pos += len(p.rest())
		case c == 'b' && p.take("bb."):
			p.requireClosed(bundleAt)
			b = p.parseBlockLabel()
		case b == nil:
			p.expected("a block label such as `bb.0:`")
		case c == 's' && p.take("successors:"):
			p.parseSuccessors(b)
		case c == 'l' && p.take("liveins:"):
			p.parseBlockLiveIns(b)
		case c == '}' && bundleAt != 0:
			p.pos, bundleAt = p.pos+1, 0
		default:
			in := p.parseInstr()
			if bundleAt != 0 {
				b.Last.Flags |= BundledWithNext
				in.Flags |= BundledWithPrev
			}
			p.f.Insert(b, nil, in)
			if p.peek() == '{' {
				p.requireClosed(bundleAt)
				bundleAt, p.pos = p.pos, p.pos+1
			}
		}
	}
	p.requireClosed(bundleAt)
}

func (p *Parser) requireClosed(bundleAt int) {
	if bundleAt != 0 {
		p.failAt(bundleAt, 1, "this bundle is not closed")
	}
}

func (p *Parser) parseBlockLabel() *Block {
	start := p.pos - len("bb.")
	number := p.number("a block number", MaxNumber)
	if _, defined := p.blocks.index(number); defined {
		p.failFrom(start, "there is already a block bb.%d", number)
	}
	b := p.f.NewBlock(nil)
	p.blocks.add(number, b.ID)
	p.listsSuccessors = append(p.listsSuccessors, false)
	if c := p.peek(); c != '.' && c != ' ' && c != '(' && c != ':' {
		p.expected("`:`")
	}
	b.label = p.balanced(":;")
	p.expect(':')
	return b
}

// parseBlockRef reads what follows "%bb." and returns the number as written.
func (p *Parser) parseBlockRef() uint64 {
	start := p.pos - len("%bb.")
	number := p.number("a block number", MaxNumber)
	p.blockRefs = append(p.blockRefs, blockRef{number, start, p.pos - start})
	if p.take(".") {
		p.word()
	}
	return number
}

// parseList calls item for each comma-separated entry in the rest of the line.
func (p *Parser) parseList(item func()) {
	for more := p.skipBlanks() != '\n'; more; more = p.accept(',') {
		p.skipBlanks()
		item()
	}
	if p.peek() != '\n' {
		p.expected("`,` or the end of the line")
	}
}

func (p *Parser) parseSuccessors(b *Block) {
	p.listsSuccessors[b.ID] = true
	p.parseList(func() {
		if !p.take("%bb.") {
			p.expected("a block such as `%bb.1`")
		}
		edge := successor{from: b, number: p.parseBlockRef()}
		if p.accept('(') {
			p.skipBlanks()
			edge.probability = Probability(p.number("a probability", math.MaxUint32))
			p.expect(')')
		}
		p.successors = append(p.successors, edge)
	})
}

func (p *Parser) parseBlockLiveIns(b *Block) {
	p.parseList(func() {
		if !p.take("$") {
			p.expected("a physical register")
		}
		name := p.name()
		r, known := p.symbols.physReg(name)
		lanes := uint64(allLanes)
		if p.accept(':') {
			p.skipBlanks()
			lanes = p.number("a lane mask", allLanes)
		}
		if !known {
			b.foreignLiveIns = append(b.foreignLiveIns, string(appendLiveIn(nil, name, lanes)))
			return
		}
		if lanes != allLanes {
			put(&b.liveLanes, len(b.LiveIns), partialLiveIn{r, lanes})
		}
		b.LiveIns = append(b.LiveIns, r)
	})
}

// resolveBlocks turns block numbers into IDs and adds the edges.
func (p *Parser) resolveBlocks() {
	f := p.f
	for _, ref := range p.blockRefs {
		if _, ok := p.blocks.index(ref.number); !ok {
			p.failAt(ref.offset, ref.length, "there is no block bb.%d", ref.number)
		}
	}
	if p.blocks.others != nil {
		p.renumberBlocks()
	}
	// Edges are added block by block, which gives predecessors llc's order.
	listed := p.successors
	for i, b := range f.Blocks {
		for ; len(listed) > 0 && listed[0].from == b; listed = listed[1:] {
			id, _ := p.blocks.index(listed[0].number)
			f.AddEdge(b, f.Block(id), listed[0].probability)
		}
		if !p.listsSuccessors[i] {
			for _, succ := range f.impliedSuccessors(i) {
				f.AddEdge(b, succ, UnknownProbability)
			}
			b.edgesGuessed = b.Last != nil && b.Last.Op == UnknownOpcode
		}
		b.normalize()
	}
}

func (p *Parser) renumberBlocks() {
	for in := range p.f.Instrs() {
		for i := range in.Operands {
			if o := &in.Operands[i]; o.Kind == BlockKind {
				id, _ := p.blocks.index(uint64(o.Imm))
				o.Imm = int64(id)
			}
		}
	}
	for _, s := range p.f.sections {
		if s.key != "registers" && strings.Contains(s.text, "%bb.") {
			p.f.SetHeaderText(s.key, renumberIn(s.text, "%bb.", &p.blocks))
		}
	}
}

// renumberIn replaces the number after each prefix in text by its index.
func renumberIn(text, prefix string, numbers *numbering) string {
	parts := strings.Split(text, prefix)
	for i, part := range parts[1:] {
		rest := strings.TrimLeft(part, "0123456789")
		number, isNumber := parseCount(part[:len(part)-len(rest)], MaxNumber)
		if index, ok := numbers.index(uint64(number)); ok && isNumber {
			parts[i+1] = string(appendInt(nil, int64(index))) + rest
		}
	}
	return strings.Join(parts, prefix)
}

// impliedSuccessors are those that llc gives Blocks[i] when none are listed: the
// blocks that its instructions name, then the next one unless it ends in a barrier.
func (f *Function) impliedSuccessors(i int) []*Block {
	var succs []*Block
	var seen map[*Block]bool
	add := func(b *Block) {
		if !seen[b] {
			put(&seen, b, true)
			succs = append(succs, b)
		}
	}
	fallsThrough := true
	for in := range f.Blocks[i].Instrs() {
		if in.IsDebug() || in.IsPHI() {
			continue
		}
		inBundle := in.Flags&BundledWithPrev != 0
		desc := f.Names.Describe(in.Op)
		fallsThrough = (fallsThrough || !inBundle) && (desc == nil || !desc.Is(Barrier))
		for j := 0; j < len(in.Operands) && !inBundle; j++ {
			if o := &in.Operands[j]; o.Kind == BlockKind {
				add(f.Block(int(o.Imm)))
			}
		}
	}
	if fallsThrough && i+1 < len(f.Blocks) && !slices.Contains(succs, f.Blocks[i+1]) {
		succs = append(succs, f.Blocks[i+1])
	}
	return succs
}
