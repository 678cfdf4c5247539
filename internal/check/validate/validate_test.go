package validate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rwc"
	"rwc/corpus"
	"rwc/mir"
	"rwc/rewrite"
	"rwc/target"
)

// kernel puts the body in a block that only one input in 2^32 reaches.
const kernel = `---
name: kernel
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0, $vgpr1, $vgpr2_vgpr3, $sgpr0, $sgpr1, $sgpr4_sgpr5_sgpr6_sgpr7
    %%x:vgpr_32 = COPY $vgpr0
    %%y:vgpr_32 = COPY $vgpr1
    %%p:vreg_64_align2 = COPY $vgpr2_vgpr3
    %%a:sreg_32 = COPY $sgpr0
    %%b:sreg_32 = COPY $sgpr1
    %%d:sgpr_128 = COPY $sgpr4_sgpr5_sgpr6_sgpr7
    %%hash:sreg_32 = S_MUL_HI_U32 %%a, %%b
    S_CMP_EQ_U32 %%hash, 305419896, implicit-def $scc
    S_CBRANCH_SCC0 %%bb.2, implicit $scc
  bb.1:
    %s
  bb.2:
    S_ENDPGM 0
...
`

// rewriting is one rule, and code in which it fires. Lines are parted by semicolons.
type rewriting struct {
	name, rule, body string
	// want is part of the finding; it is empty if there must be none.
	want string
	// tamper plays a faulty engine.
	tamper func(*rewrite.Rewrite)
}

func (r rewriting) check(t *testing.T) {
	lines := strings.NewReplacer("; ", "\n    ", " => ", "\n=>\n    ")
	path := filepath.Join(t.TempDir(), "test.rules")
	if err := os.WriteFile(path, []byte("rule tested {\n"+lines.Replace(r.rule)+"\n}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	rules, err := rwc.LoadRules(path)
	if err != nil {
		t.Fatal(err)
	}
	if r.tamper == nil {
		r.tamper = func(*rewrite.Rewrite) {}
	}
	file := corpus.File{Name: "test.mir", Text: fmt.Sprintf(kernel, lines.Replace(r.body))}
	findings, rewrites := judgeAll(t, rules, file, rwc.Options{GPU: target.Spec{CPU: "gfx942"}}, r.tamper)
	got := ""
	for _, found := range findings {
		if got += found.Doubt; found.Difference != nil {
			got += found.Difference.String()
		}
	}
	if rewrites == 0 || (got == "") != (r.want == "") || !strings.Contains(got, r.want) {
		t.Errorf("%d rewrites gave %q, want %q", rewrites, got, r.want)
	}
}

func checkAll(t *testing.T, cases []rewriting) {
	for _, r := range cases {
		t.Run(r.name, r.check)
	}
}

const (
	used     = "; S_NOP 0, implicit %r"
	vector   = ", implicit $exec"
	float    = ", implicit $mode, implicit $exec"
	and15    = "%r:vgpr_32 = V_AND_B32_e64 %v, 15" + vector + used
	dropsBit = "%r = V_AND_B32_e64 %v, 15 => %r = V_AND_B32_e64 %v, 7"
	fuses    = "%m = V_MUL_F32_e64 0, %x, 0, %y, 0, 0; %r = V_ADD_F32_e64 0, %m, 0, %z, 0, 0 => %r = V_FMA_F32_e64 0, %x, 0, %y, 0, %z, 0, 0"
	load     = "%r:vgpr_32 = GLOBAL_LOAD_DWORD %p, 0, 0" + vector + " :: (load (s32), addrspace 1)" + used
	offsets  = "%s = V_ADD_U32_e64 %v, 16, 0; %r = BUFFER_LOAD_DWORD_OFFEN %s, %d, 0, 0, 0, 0 => %r = BUFFER_LOAD_DWORD_OFFEN %v, %d, 0, 16, 0, 0"
	buffer   = "V_ADD_U32_e64 %x, 16, 0" + vector + "; %r:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %s, %d, 0, 0, 0, 0" + vector + " :: (load (s32), align 1, addrspace 8)" + used
)

func productAndSum(flags string) string {
	return "%m:vgpr_32 = " + flags + " V_MUL_F32_e64 0, %x, 0, %y, 0, 0" + float + "; %r:vgpr_32 = " + flags + " V_ADD_F32_e64 0, %m, 0, %a, 0, 0" + float + used
}

func TestWhatIsKnownDecides(t *testing.T) {
	checkAll(t, []rewriting{
		{name: "free input", rule: dropsBit, body: "%v:vgpr_32 = COPY %x; " + and15, want: "%r, lane"},
		{name: "known bits", rule: dropsBit, body: "%v:vgpr_32 = V_LSHRREV_B32_e64 29, %x" + vector + "; " + and15},
		{name: "one bit too few", rule: dropsBit, body: "%v:vgpr_32 = V_LSHRREV_B32_e64 28, %x" + vector + "; " + and15, want: "%r, lane"},
		{
			name: "unused bits", rule: "%r = V_AND_B32_e64 %v, 15; where unused_bits(%r) >> 4 == 0xfffffff => %r = COPY %v",
			body: "%r:vgpr_32 = V_AND_B32_e64 %x, 15" + vector + "; %u:vgpr_32 = V_AND_B32_e64 %r, 7" + vector + "; S_NOP 0, implicit %u",
		},
		{
			name: "a used bit", rule: "%r = V_AND_B32_e64 %v, 15; where unused_bits(%r) >> 5 == 0x7ffffff => %r = COPY %v", want: "%r, lane",
			body: "%r:vgpr_32 = V_AND_B32_e64 %x, 15" + vector + "; %u:vgpr_32 = V_AND_B32_e64 %r, 17" + vector + "; S_NOP 0, implicit %u",
		},
		{name: "undefined source", rule: dropsBit, body: "%v:vgpr_32 = IMPLICIT_DEF; " + and15, want: "%r"},
		{
			name: "definition", rule: "%r = V_SUB_U32_e64 %v, %x, 0 => %r = V_MOV_B32_e32 5",
			body: "%v:vgpr_32 = V_ADD_U32_e64 %x, 5, 0" + vector + "; %r:vgpr_32 = V_SUB_U32_e64 %v, %x, 0" + vector + used,
		},
		{
			name: "range", rule: "%r = V_MIN_U32_e64 %v, 50 => %r = V_MOV_B32_e32 %v",
			body: "%v:vgpr_32 = V_MIN_U32_e64 %x, 40" + vector + "; %r:vgpr_32 = V_MIN_U32_e64 %v, 50" + vector + used,
		},
		{name: "contraction allowed", rule: fuses, body: productAndSum("contract nofpexcept")},
		{name: "contraction not allowed", rule: fuses, body: productAndSum("nofpexcept"), want: "%r, lane"},
		{name: "sum that does not wrap", rule: offsets, body: "%s:vgpr_32 = nuw " + buffer},
		{name: "sum that may wrap", rule: offsets, body: "%s:vgpr_32 = " + buffer, want: "expected"},
	})
}

func TestWrongRewrites(t *testing.T) {
	checkAll(t, []rewriting{
		{
			name: "one input in 2^32", want: "0x1badcafe",
			rule: "%r = S_NAND_B32 %a, %b => %m = S_AND_B32 %a, %b; %n = S_NOT_B32 %m; %k = S_MUL_I32 %a, 3; S_CMP_EQ_U32 %k, 0x530960fa; %r = S_CSELECT_B32 %m, %n",
			body: "%r:sreg_32 = S_NAND_B32 %a, %b, implicit-def dead $scc" + used,
		},
		{
			name: "lanes", rule: "%r = V_MOV_B32_dpp %o, %x, 177, 15, 15, 0 => %r = V_MOV_B32_dpp %o, %x, 78, 15, 15, 0",
			body: "%r:vgpr_32 = V_MOV_B32_dpp %y, %x, 177, 15, 15, 0" + vector + used, want: "%r, lane",
		},
		{
			name: "flag", rule: "S_CMP_LT_I32 %a, %b => S_CMP_LE_I32 %a, %b",
			body: "S_CMP_LT_I32 %a, %b, implicit-def $scc; %r:sreg_32 = S_CSELECT_B32 1, 2, implicit $scc" + used, want: "$scc",
		},
		{name: "cache bits", rule: "%r = GLOBAL_LOAD_DWORD %p, 0, 0 => %r = GLOBAL_LOAD_DWORD %p, 0, 1", body: load, want: "the cache policy of the load"},
		{
			name: "one loaded value in 2^32", want: "expected 0x41234567",
			rule: "%r = DS_READ_B32_gfx9 %p, 0, 0 => %v = DS_READ2_B32_gfx9 %p, 0, 0, 0; %k = S_MOV_B32 0x41234567; %c = V_CMP_EQ_U32_e64 %k, %v.sub0; %r = V_CNDMASK_B32_e64 0, %v.sub0, 0, 0, %c",
			body: "%r:vgpr_32 = DS_READ_B32_gfx9 %x, 0, 0" + vector + " :: (load (s32), addrspace 3)" + used,
		},
		{name: "address", rule: "%r = GLOBAL_LOAD_DWORD %p, 0, 0 => %r = GLOBAL_LOAD_DWORD %p, 4, 0", body: load, want: "the address of the load"},
		{
			name: "narrower store", rule: "DS_WRITE_B32_gfx9 %p, %x, 0, 0 => DS_WRITE_B16_gfx9 %p, %x, 0, 0",
			body: "DS_WRITE_B32_gfx9 %x, %y, 0, 0" + vector + " :: (store (s32), addrspace 3)", want: "a byte of local memory",
		},
		{
			name: "no meaning", rule: "%r = V_MSAD_U8_e64 %x, %y, %z, 0 => %r = V_LERP_U8_e64 %x, %y, %z",
			body: "%r:vgpr_32 = V_MSAD_U8_e64 %x, %y, %x, 0" + vector + used, want: "rwc has no meaning for",
		},
	})
}

func TestRegistersWithSeveralDefinitions(t *testing.T) {
	const body = "%v:vgpr_32 = COPY %x; %v:vgpr_32 = V_ADD_U32_e64 %v, %y, 0" + vector + "; %r:vreg_64_align2 = V_LSHLREV_B64_e64 32, %p" + vector + used + ", implicit %v"
	const shift = "%r = V_LSHLREV_B64_e64 32, %p => %z = V_MOV_B32_e32 0; %r = REG_SEQUENCE "
	checkAll(t, []rewriting{
		{name: "right", rule: shift + "%z, %subreg.sub0, %p.sub0, %subreg.sub1", body: body},
		{name: "wrong half", rule: shift + "%z, %subreg.sub0, %p.sub1, %subreg.sub1", body: body, want: "%r.sub1"},
	})
}

// TestFaultyEngine changes the code behind a right rule's back.
func TestFaultyEngine(t *testing.T) {
	const complement = "%r = V_XOR_B32_e64 %x, -1 => %r = V_NOT_B32_e32 %x"
	const body = "%r:vgpr_32 = V_XOR_B32_e64 %x, -1" + vector + "; S_NOP 0, implicit %r, implicit %y"
	move := func(done *rewrite.Rewrite, before *mir.Instr) {
		done.Function.Erase(done.Added[0])
		done.Function.Insert(before.Block, before, done.Added[0])
	}
	checkAll(t, []rewriting{
		{name: "untouched", rule: complement, body: body},
		{name: "other source", rule: complement, body: body, want: "%r, lane", tamper: func(done *rewrite.Rewrite) {
			done.Function.SetOperand(done.Added[0], 1, mir.Use(done.Added[0].Next.Operands[2].Reg))
		}},
		{name: "defined too late", rule: complement, body: body + "; S_NOP 0", want: "undefined", tamper: func(done *rewrite.Rewrite) {
			move(done, done.Added[0].Block.Last)
		}},
		{
			name: "live flag clobbered", rule: "%r = S_XOR_B32 %a, -1 => %r = S_NOT_B32 %a", want: "$scc",
			body:   "%r:sreg_32 = S_XOR_B32 %a, -1, implicit-def dead $scc; S_CMP_LT_I32 %a, %b, implicit-def $scc; %s:sreg_32 = S_CSELECT_B32 %r, 2, implicit $scc",
			tamper: func(done *rewrite.Rewrite) { move(done, done.Added[0].Block.Last) },
		},
		{
			name: "load past a barrier", rule: offsets, body: "%s:vgpr_32 = nuw " + strings.Replace(buffer, used, "; S_BARRIER"+used, 1), want: "has moved past S_BARRIER",
			tamper: func(done *rewrite.Rewrite) { move(done, done.Added[0].Block.Last) },
		},
	})
}

func TestReusedLoads(t *testing.T) {
	const (
		access = ", 0 :: (invariant load (s32), addrspace 4); "
		body   = "%base:sreg_64 = COPY %d.sub0_sub1; %first:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %base, 4" + access +
			"%pair:sreg_64_xexec = S_LOAD_DWORDX2_IMM %base, 0, 0 :: (invariant load (s64), addrspace 4); " +
			"%not:sreg_32 = S_BREV_B32 %pair.HALF; S_NOP 0, implicit %first, implicit %not"
		rule = "%pair = S_LOAD_DWORDX2_IMM %p, 0, 0; %r = S_BREV_B32 %pair.HALF => %t = S_LOAD_DWORD_IMM %p, 4, 0 :: invariant(4, s32, 4); %r = S_BREV_B32 %t"
	)
	of := func(text, half string) string { return strings.ReplaceAll(text, "HALF", half) }
	checkAll(t, []rewriting{
		{name: "the same dword", rule: of(rule, "sub1"), body: of(body, "sub1")},
		{name: "another dword", rule: of(rule, "sub0"), body: of(body, "sub0"), want: "%not"},
	})
}

// TestLoadsStayWithinTheOldOnes has rules that all give the right value.
func TestLoadsStayWithinTheOldOnes(t *testing.T) {
	const (
		body = "%all:vreg_128_align2 = GLOBAL_LOAD_DWORDX4 %p, 16, 0" + vector + " :: (load (s128), align 4, addrspace 1); %r:vgpr_32 = V_NOT_B32_e32 %all.PIECE" + vector + used
		rule = "%all = GLOBAL_LOAD_DWORDX4 %p, 16, 0; %r = V_NOT_B32_e32 %all.PIECE => %two = GLOBAL_LOAD_DWORDX2 %p, OFFSET, 0; %r = V_NOT_B32_e32 %two.HALF"
	)
	narrowed := func(name, piece, offset, half, want string) rewriting {
		fill := strings.NewReplacer("PIECE", piece, "OFFSET", offset, "HALF", half).Replace
		return rewriting{name: name, rule: fill(rule), body: fill(body), want: want}
	}
	checkAll(t, []rewriting{
		narrowed("the first bytes", "sub0", "16", "sub0", ""),
		narrowed("the last bytes", "sub3", "24", "sub1", ""),
		narrowed("before the start", "sub0", "12", "sub1", "whether a byte of global memory is loaded"),
		narrowed("past the end", "sub3", "28", "sub0", "whether a byte of global memory is loaded"),
	})
}
