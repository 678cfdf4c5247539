package main

// facts is what dump.cpp prints. Numbers are LLVM's, except that classes count from one.
type facts struct {
	Opcodes   []opcode
	Registers []register
	SubRegs   []struct {
		Name         string
		Offset, Bits int
	}
	Classes []struct {
		Name                string
		Bits                int
		Allocatable         bool
		Members, SubClasses []int
	}
	Features []struct {
		Name    string
		Bit     int
		Implies []int
	}
	Processors []struct {
		Name     string
		Variants []variant
	}
	Intrinsics []struct {
		Name                                          string
		ImmArgs                                       uint64
		Convergent, Reads, Writes, Divergent, Uniform bool
	}
}

type opcode struct {
	Name                      string
	Flags, TSFlags            uint64
	NumDefs, Size, SchedClass int
	Operands                  []struct {
		Name, Type, TiedTo int
		// Classes has an entry for each hardware mode.
		Classes      []int
		EarlyClobber bool
	}
	Defs, Uses []int
	// Reversed and Short are opcodes, or -1.
	Reversed, Short int
}

type register struct {
	Name string
	// Parts are (register, bit offset, bits).
	Parts [][3]int
}

// variant is a processor with a choice of wave size and 16-bit register model.
type variant struct {
	Features []int
	Mode     int
	// Encodings gives for each opcode the one that is emitted for it, or -1.
	Encodings []int
	// Latencies has an entry for each scheduling class.
	Latencies []int
	// Predicates are those of the assembler that hold.
	Predicates []int
	// LostWithout gives for each feature the predicates that depend on it.
	LostWithout map[int][]int
}

// operandNames spells LLVM 22's AMDGPU::OpName, of which the libraries keep only the numbers.
const operandNames = `vdst src0 vdata vaddr srsrc soffset offset cpol vdata_in swz saddr addr data0 gds addr_in data1
	waitvdst waitvsrc attr attrchan offset0 offset1 vdst_in tgt src1 src2 src3 vm compr en src0_modifiers clamp omod
	op_sel round dst callee mask fpdiff exec numvgprs fbexec fbcallee src idx val data orig_exec sdst simm16 sdata sbase
	sdst_in imm format vaddr0 vaddr1 vaddr2 vaddr3 r128 old dpp_ctrl row_mask bank_mask bound_ctrl src1_modifiers dst_sel
	dst_unused src0_sel src1_sel src2_modifiers bitop3 byte_sel scale_sel op_sel_hi neg_lo neg_hi waitexp high cbsz blgp
	abid scale_src0 scale_src1 src0_out fi vdst1 src_tied_def index_key_16bit matrix_a_reuse matrix_b_reuse
	index_key_8bit index_key_32bit matrix_a_fmt matrix_b_fmt matrix_a_scale matrix_b_scale matrix_a_scale_fmt
	matrix_b_scale_fmt rsrc dmask dim a16 tfe unorm lwe da vaddr4 vaddr5 vaddr6 vaddr7 vaddr8 vaddr9 vaddr10 vaddr11
	ray_origin_out ray_dir_out ssamp d16 samp dpp8 vdstX vdstY src0X_modifiers src0X vsrc1X_modifiers vsrc1X
	src0Y_modifiers src0Y vsrc1Y_modifiers vsrc1Y vsrc2Y src2Y vsrc2Y_modifiers vsrc2X src2X immX vsrc2X_modifiers`
