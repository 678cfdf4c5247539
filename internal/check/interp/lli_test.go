package interp_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rwc/internal/check/interp"
	"rwc/internal/testtool"
	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu"
)

var (
	functions = flag.Int("functions", 240, "how many functions to check against lli")
	seed      = flag.Uint64("seed", 1, "the seed of those functions")
)

// compilation is a GPU and the point at which llc stops.
type compilation struct{ cpu, features, flags string }

const (
	late       = "-stop-before=si-shrink-instructions"
	lowered    = "-stop-before=machine-scheduler"
	allocated  = "-stop-before=si-pre-emit-peephole"
	globalISel = "-global-isel -global-isel-abort=2 -stop-before="
	translated = globalISel + "legalizer"
	legalized  = globalISel + "amdgpu-global-isel-divergence-lowering"
	merged     = globalISel + "regbankselect"
	banked     = globalISel + "instruction-select"
	selected   = globalISel + "finalize-isel"
)

// Each batch of functions takes the next pair.
var compilations = [][2]compilation{
	{{"gfx900", "", late}, {"gfx1100", "", late}},
	{{"gfx900", "", translated}, {"gfx1100", "", banked}},
	{{"gfx1030", "", allocated}, {"gfx600", "", late}},
	{{"gfx900", "", legalized}, {"gfx1200", "", selected}},
	{{"gfx1200", "", late}, {"gfx803", "", allocated}},
	{{"gfx1010", "", merged}, {"gfx900", "", selected}},
	{{"gfx1100", "+wavefrontsize64,-real-true16", lowered}, {"gfx950", "", late}},
	{{"gfx700", "", banked}, {"gfx1100", "", allocated}},
}

const (
	hostLanes   = 64
	inputWords  = (1 + hostLanes) * inputSlots
	outputWords = hostLanes * outputSlots
)

// TestAgreesWithLLI runs generated LLVM IR natively, and what llc makes of it in the interpreter.
func TestAgreesWithLLI(t *testing.T) {
	testtool.Need(t, "lli")
	batchSize := min(100, max(1, *functions/len(compilations)))
	tally := tally{confirmed: map[string]bool{}, opaque: map[string]int{}}
	for batch := 0; batch*batchSize < *functions; batch++ {
		r := rand.New(rand.NewPCG(*seed, uint64(batch)))
		pair := compilations[batch%len(compilations)]
		texts, inputs := make([]string, batchSize), make([]uint64, inputWords)
		for i := range texts {
			texts[i] = generate(r, fmt.Sprint("f", i), avoid{
				halves: pair[1].cpu == "gfx600", uniformPHIs: strings.HasPrefix(pair[0].flags, globalISel),
			})
		}
		for i := range inputs {
			inputs[i] = number(r)
		}
		native := runNatively(t, texts, inputs)
		for _, c := range pair {
			p, file := c.compile(t, strings.Join(texts, ""))
			for n, f := range file.Functions {
				if strings.Contains(texts[n], "@llvm.fsh") {
					dropDisjoint(f)
				}
				l := launch{p, inputs, r.Uint64() | 1, r.Uint32()}
				if problem := tally.check(f, l, native[n*outputWords*slotBytes:]); problem != "" {
					t.Errorf("batch %d, %v: %s\n%s\n%s", batch, c, problem, texts[n], f)
				}
			}
		}
	}
	t.Logf("%d runs agreed, %d were not compiled, %d were known to be miscompiled, and these opaque opcodes kept others from running: %v",
		tally.agreed, tally.uncompiled, tally.miscompiled, tally.opaque)
	t.Log("confirmed:", slices.Sorted(maps.Keys(tally.confirmed)))
	if tally.agreed < *functions*2*9/10 {
		t.Errorf("only %d of %d runs were compared", tally.agreed, *functions*2)
	}
}

func (c compilation) compile(t *testing.T, ir string) (target.Processor, *mir.File) {
	args := append(strings.Fields(c.flags), "-mtriple=amdgcn--amdpal", "-mcpu="+c.cpu, "-mattr="+c.features, "-amdgpu-atomic-optimizer-strategy=None")
	file, err := mir.Parse("llc's output", testtool.Run(t, "llc", ir, args...), amdgpu.Target)
	if err != nil {
		t.Fatal(err)
	}
	p, err := amdgpu.Target.Processor(target.Spec{CPU: c.cpu, Features: c.features})
	if err != nil {
		t.Fatal(err)
	}
	return p, file
}

// runNatively calls each function once for each lane, and returns all their outputs.
func runNatively(t *testing.T, texts []string, inputs []uint64) []byte {
	var ir strings.Builder
	ir.WriteString(regexp.MustCompile(`,? addrspace\(.\)|amdgpu_cs | inreg`).ReplaceAllString(strings.Join(texts, ""), ""))
	fmt.Fprintf(&ir, "@lds = global [%d x i64] zeroinitializer\n@inputs = global [%d x i64] [", 4*hostLanes, len(inputs))
	for i, v := range inputs {
		fmt.Fprintf(&ir, "%si64 %d", strings.Repeat(", ", min(i, 1)), int64(v))
	}
	fmt.Fprintf(&ir, "]\n@outputs = global [%d x [%d x i64]] zeroinitializer\n", len(texts), outputWords)
	ir.WriteString("declare i64 @write(i32, ptr, i64)\ndefine i32 @main() {\nentry:\nbr label %loop\nloop:\n%lane = phi i32 [0, %entry], [%next, %loop]\n")
	for i := range texts {
		fmt.Fprintf(&ir, "call void @f%d(ptr @inputs, ptr getelementptr (i64, ptr @inputs, i32 %d), ptr getelementptr (i64, ptr @outputs, i32 %d), ptr @lds, i32 %%lane)\n",
			i, inputSlots, i*outputWords)
	}
	fmt.Fprintf(&ir, "%%next = add i32 %%lane, 1\n%%more = icmp ult i32 %%next, %d\nbr i1 %%more, label %%loop, label %%done\ndone:\n", hostLanes)
	fmt.Fprintf(&ir, "call i64 @write(i32 1, ptr @outputs, i64 %d)\nret i32 0\n}\n", len(texts)*outputWords*slotBytes)
	return []byte(testtool.Run(t, "lli", ir.String(), "-O0"))
}

// launch is the interp.Inputs of a generated function.
type launch struct {
	processor target.Processor
	inputs    []uint64
	exec      uint64
	garbage   uint32
}

const inputsAt, outputsAt, localAt = 0x1_ffff_ff00, 0x7_ffff_ff00, 0x40

func (l launch) Exec() uint64    { return l.exec }
func (l launch) Garbage() uint32 { return l.garbage }

func (l launch) Register(index int, lanes []uint64) {
	const laneInputsAt = inputsAt + inputSlots*slotBytes
	arguments := map[string]uint64{
		"sgpr0": inputsAt, "sgpr1": inputsAt >> 32, "sgpr2": laneInputsAt, "sgpr3": laneInputsAt >> 32,
		"sgpr4": outputsAt, "sgpr5": outputsAt >> 32, "sgpr6": localAt,
	}
	r, _ := interp.WordRegister(l.processor, index)
	for lane := range lanes {
		if lanes[lane] = arguments[l.processor.PhysRegName(r)]; l.processor.PhysRegName(r) == "vgpr0" {
			lanes[lane] = uint64(lane)
		}
	}
}

func (l launch) Memory(at interp.Word) uint32 {
	if slot := (at.Address - inputsAt) / slotBytes; at.Memory == target.Global && slot < inputWords {
		return uint32(l.inputs[slot] >> (at.Address % slotBytes * 8))
	}
	return 0
}

type tally struct {
	agreed, uncompiled, miscompiled int
	confirmed                       map[string]bool
	opaque                          map[string]int
}

// harmless opaque operations order memory or set up the stack, which the interpreter needs no help with.
var harmless = regexp.MustCompile(`FENCE|^S_GETPC|^S_SETREG|_INV|WBL2|WBINV|^S_WAIT|^S_SENDMSG`)

func (t *tally) check(f *mir.Function, l launch, want []byte) (problem string) {
	if f.Props&mir.FailedISel != 0 {
		t.uncompiled++
		return ""
	}
	if extractsWholeDword(f) || shiftsByBothHalves(f) {
		t.miscompiled++
		return ""
	}
	m := interp.New(f, l.processor, interp.Options{})
	end := m.Run(l, 1_000_000)
	for name := range m.Opaque() {
		if !harmless.MatchString(name) {
			t.opaque[name]++
			return ""
		}
	}
	if end != interp.Finished {
		return "it does not end"
	}
	for word := range 2 * outputSlots * l.processor.Lanes() {
		lane, expected := word/2/outputSlots, binary.LittleEndian.Uint32(want[4*word:])
		expected &= -uint32(l.exec >> lane & 1)
		if got := m.Memory.At(interp.Word{Address: outputsAt + 4*uint64(word)}).Bits; got != expected {
			return fmt.Sprintf("dword %d of lane %d is %#x, but lli says %#x", word%(2*outputSlots), lane, got, expected)
		}
	}
	t.agreed++
	for _, visit := range m.Path {
		for in := range visit.Block.Instrs() {
			if name := operationName(f, in); !harmless.MatchString(name) {
				t.confirmed[name] = true
			}
		}
	}
	return ""
}

// extractsWholeDword finds what llc 22's regbankselect makes of 32 bits out of 64: a
// bit-field extraction from 32 bits, whose width the hardware wraps to zero.
func extractsWholeDword(f *mir.Function) bool {
	for in := range f.Instrs() {
		name := f.OpcodeName(in)
		if !strings.HasPrefix(name, "V_BFE_") && (!strings.HasSuffix(name, "BFX") || f.Reg(in.Operands[0].Reg).Type.Bits() != 32) {
			continue
		}
		width := in.Operands[3]
		for width.IsVirtual() && f.Def(width.Reg) != nil && len(f.Def(width.Reg).Explicit()) == 2 {
			width = f.Def(width.Reg).Operands[1]
		}
		if width.IsImm() && width.Imm == 32 {
			return true
		}
	}
	return false
}

// shiftsByBothHalves finds what llc 22's regbankselect makes of a uniform shift of two halves: the low one
// is shifted by the whole dword of amounts. That is poison, though the selected instruction ignores the upper bits.
func shiftsByBothHalves(f *mir.Function) bool {
	for in := range f.Instrs() {
		if f.OpcodeName(in) == "G_SHL" && f.Reg(in.Operands[0].Reg).Type == mir.Scalar(32) && f.OpcodeName(f.Def(in.Operands[2].Reg)) == "G_BITCAST" {
			return true
		}
	}
	return false
}

// dropDisjoint mends llc 22's lowering of a rotate. It calls the OR of the two shifts disjoint, which is poison for an amount of zero.
func dropDisjoint(f *mir.Function) {
	for in := range f.Instrs() {
		in.Flags &^= mir.Disjoint
	}
}

var encoding = regexp.MustCompile(`^([a-z].*|SADDR|SVS|ST|OFFEN|OFFSET|ADDR64|RTN|IMM|SGPR)$`)

func operationName(f *mir.Function, in *mir.Instr) string {
	for _, o := range in.Operands {
		if o.Kind == mir.IntrinsicKind {
			return o.Text()
		}
	}
	if strings.HasPrefix(f.OpcodeName(in), "V_DUAL_") {
		return "V_DUAL_*"
	}
	return strings.Join(slices.DeleteFunc(strings.Split(f.OpcodeName(in), "_"), encoding.MatchString), "_")
}
