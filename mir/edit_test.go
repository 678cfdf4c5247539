package mir_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"rwc/mir"
	"rwc/target/amdgpu"
)

// After any edits, the chains and the order agree with a scan of the block.
func TestChainsFollowRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	f := mir.NewFunction("f", amdgpu.Target)
	b := f.NewBlock(nil)
	const numRegs = 12
	for range numRegs {
		f.NewReg(mir.RegInfo{})
	}
	reg := func() mir.Reg { return mir.Virtual(random.IntN(numRegs)) }
	use := func() mir.Operand { return mir.Use(reg()).With(mir.Killed * mir.RegFlags(random.IntN(2))) }
	for step := range 3000 {
		instrs := slices.Collect(b.Instrs())
		at := append(instrs, nil)[random.IntN(len(instrs)+1)]
		switch choice := random.IntN(7); {
		case at == nil || choice == 0:
			f.Insert(b, at, f.NewInstr(mir.Kill, mir.Result(reg()), use(), use()))
		case choice == 1:
			f.Insert(b, at, f.NewInstr(mir.DbgValue, use(), mir.Imm(0)))
		case choice <= 3:
			f.Erase(at)
		case choice == 4:
			f.SetOperand(at, 1, use())
		case choice == 5:
			f.ReplaceUses(reg(), reg())
		default:
			f.SetOperands(at, use(), use(), use())
		}
		if checkChains(t, f, reg()); t.Failed() {
			t.Fatalf("after step %d:\n%s", step, f.Body())
		}
	}
}

func checkChains(t *testing.T, f *mir.Function, r mir.Reg) {
	f.ClearKills(r)
	var defs []*mir.Instr
	uses, users := 0, map[*mir.Instr]bool{}
	for in := range f.Instrs() {
		if in.Next != nil && (!in.Before(in.Next) || in.Next.Prev != in) {
			t.Error("the block is out of order")
		}
		for _, o := range in.Operands {
			switch {
			case o.Reg != r:
			case o.IsDef():
				defs = append(defs, in)
			case o.Is(mir.Killed):
				t.Error("a kill flag is left")
			default:
				if users[in] = true; !in.IsDebug() {
					uses++
				}
			}
		}
	}
	chained := map[*mir.Instr]bool{}
	for in := range f.Users(r) {
		chained[in] = true
	}
	same(t, users, chained)
	same(t, []int{len(defs), uses}, []int{f.NumDefs(r), f.NumUses(r)})
	if def := f.Def(r); (def != nil) != (len(defs) == 1) || def != nil && def != defs[0] {
		t.Errorf("Def is wrong with %d definitions", len(defs))
	}
}

func TestUsersSurviveEdits(t *testing.T) {
	f := parseFunction(t, "%0:sreg_32 = S_MOV_B32 0\nKILL %0, %0\nKILL %0, 1\nKILL %0, 2\nKILL %0, 3")
	var seen []string
	for in := range f.Users(mir.Virtual(0)) {
		seen = append(seen, f.Format(in))
		f.Erase(in.Next)
		f.Erase(in)
		f.Insert(f.Blocks[0], nil, f.NewInstr(mir.Kill, mir.Use(mir.Virtual(0))))
	}
	same(t, []string{"KILL %0, %0", "KILL %0, 2"}, seen)
}

func TestOrderSurvivesInsertionsAtOnePlace(t *testing.T) {
	f := parseFunction(t, "KILL\nKILL\nKILL")
	b := f.Blocks[0]
	middle := b.First.Next
	for range 20000 {
		for _, before := range []*mir.Instr{b.First, middle, middle.Next} {
			f.Insert(b, before, f.NewInstr(mir.Kill))
		}
	}
	for in := b.First; in.Next != nil; in = in.Next {
		if !in.Before(in.Next) {
			t.Fatal("the block is out of order")
		}
	}
}

func TestSplitBlockAndEdges(t *testing.T) {
	f := parseFunction(t, `
bb.0:
  %0:sreg_32 = S_MOV_B32 0
bb.1:
  successors: %bb.1(3), %bb.2(1)
  %1:sreg_32 = PHI %0, %bb.0, %2, %bb.1
  %2:sreg_32 = COPY %1
  S_CBRANCH_EXECNZ %bb.1, implicit $exec
bb.2:`)
	loop := f.Block(1)
	same(t, "S_CBRANCH_EXECNZ", f.OpcodeName(loop.FirstTerminator()))
	rest := f.SplitBlock(loop, loop.FirstNonPHI())
	f.AddEdge(loop, rest, mir.Certain)
	same(t, `  bb.0:
    successors: %bb.1(0x80000000)
  
    %0:sreg_32 = S_MOV_B32 0
  
  bb.1:
    successors: %bb.3(0x80000000)
  
    %1:sreg_32 = PHI %0, %bb.0, %2, %bb.3
  
  bb.3:
    successors: %bb.1(0x60000000), %bb.2(0x20000000)
  
    %2:sreg_32 = COPY %1
    S_CBRANCH_EXECNZ %bb.1, implicit $exec
  
  bb.2:
`, f.Body())
	same(t, true, f.Cycles().Innermost(rest).Header() == loop)
}

func TestSplitBlocksAtSeveralCuts(t *testing.T) {
	f := parseFunction(t, `
bb.0:
  S_NOP 0
  S_NOP 1
  S_NOP 2
bb.1:
  S_NOP 3`)
	entry, second := f.Block(0), f.Block(0).First.Next
	started := f.SplitBlocks(mir.Cut{Block: entry, First: second}, mir.Cut{Block: entry, First: second},
		mir.Cut{Block: entry, First: second.Next}, mir.Cut{Block: f.Block(1)})
	var layout, sizes []int
	for _, b := range f.Blocks {
		size := 0
		for in := range b.Instrs() {
			same(t, b.ID, in.Block.ID)
			size++
		}
		layout, sizes = append(layout, b.ID), append(sizes, size)
	}
	same(t, []int{0, 2, 3, 4, 1, 5}, layout)
	same(t, []int{1, 0, 1, 1, 1, 0}, sizes)
	same(t, 0, len(entry.Succs))
	same(t, started[2].ID, f.Block(1).Preds[0].ID)
}
