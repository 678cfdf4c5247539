package main

import (
	"fmt"
	"slices"
	"strings"

	"rwc/target/amdgpu/isa/internal/packed"
)

// sections is the table in the making. Package isa reads each record's fields in the order written here.
type sections [packed.NumSections]string

func pack(known *facts, needs map[int][]predicates) (string, error) {
	var table sections
	if err := table.addOpcodes(known.Opcodes, availabilities(known, needs)); err != nil {
		return "", err
	}
	if err := table.addRegisters(known); err != nil {
		return "", err
	}
	table.addClasses(known)
	table.addProcessors(known)
	table.addIntrinsics(known)
	return string(packed.MakeList(table[:])), nil
}

// addRecords fills a section of names and a section of as many records.
func (s *sections) addRecords(namesAt, recordsAt, count int, write func(i int, w *packed.Writer) (name string)) {
	names, records := make([]string, count), make([]string, count)
	for i := range count {
		var w packed.Writer
		names[i] = write(i, &w)
		records[i] = string(w)
	}
	s[namesAt], s[recordsAt] = packed.MakeNames(names), string(packed.MakeList(records))
}

func (s *sections) addOpcodes(opcodes []opcode, where []availability) error {
	// The number after the last name marks an operand that has none, such as PHI's.
	fields := append(strings.Fields(operandNames), "")
	if none := opcodes[0].Operands[0].Name; none != len(fields)-1 {
		return fmt.Errorf("LLVM has %d operand names, not %d", none, len(fields)-1)
	}
	s[packed.OperandNames] = string(packed.MakeList(fields))

	var names, shapes []string
	var shapeOf []uint16
	seen := map[string]uint16{}
	for op := range opcodes {
		shape := opcodes[op].shape(op, &where[op])
		if _, ok := seen[shape]; !ok {
			seen[shape] = uint16(len(shapes))
			shapes = append(shapes, shape)
		}
		names, shapeOf = append(names, opcodes[op].Name), append(shapeOf, seen[shape])
	}
	s[packed.OpcodeNames] = packed.MakeNames(names)
	s[packed.OpcodeShape] = string(packed.MakeWords(shapeOf))
	s[packed.Shapes] = string(packed.MakeList(shapes))
	return nil
}

// shape is all of an opcode but its name. Related opcodes are given by distance, so that many share one shape.
func (o *opcode) shape(op int, where *availability) string {
	var w packed.Writer
	w.Uint64(o.Flags)
	w.Uint64(o.TSFlags)
	w.Int(o.NumDefs, o.Size, o.SchedClass)
	for _, related := range []int{o.Reversed, o.Short} {
		if related < 0 {
			related = op
		}
		w.Int(related - op)
	}
	w.Bool(where.emitted)
	w.Set(where.variants)
	w.Ints(where.neededFeatures())
	w.Ints(o.Defs)
	w.Ints(o.Uses)
	w.Int(len(o.Operands))
	for _, operand := range o.Operands {
		w.Int(operand.Name, operand.Type, operand.TiedTo)
		w.Bool(operand.EarlyClobber)
		w.Ints(operand.Classes)
	}
	return string(w)
}

func spanKey(first, width int) string {
	key := packed.Span(first, width)
	return string(key[:])
}

func (s *sections) addRegisters(known *facts) error {
	widths := registerWidths(known)
	firsts, err := layOut(known.Registers, widths)
	if err != nil {
		return err
	}
	var names, spans []string
	for r, reg := range known.Registers {
		names, spans = append(names, reg.Name), append(spans, spanKey(firsts[r], widths[r]))
	}
	s[packed.RegNames], s[packed.RegSpans] = packed.MakeNames(names), packed.MakeNames(spans)

	names, spans = nil, nil
	for _, sub := range known.SubRegs {
		names, spans = append(names, sub.Name), append(spans, spanKey(sub.Offset, sub.Bits))
	}
	s[packed.SubRegNames], s[packed.SubRegSpans] = packed.MakeNames(names), packed.MakeNames(spans)
	return nil
}

func (s *sections) addClasses(known *facts) {
	s.addRecords(packed.ClassNames, packed.Classes, len(known.Classes), func(i int, w *packed.Writer) string {
		class := known.Classes[i]
		w.Int(class.Bits)
		w.Bool(class.Allocatable)
		holds := func(prefixes ...string) bool {
			return slices.ContainsFunc(class.Members, func(r int) bool {
				return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(known.Registers[r].Name, p) })
			})
		}
		w.Bool(holds("vgpr"), holds("agpr"), holds("sgpr", "ttmp", "vcc", "exec", "m0", "scc", "src_", "sp_reg", "private_rsrc"))
		w.Set(class.SubClasses)
		w.Set(class.Members)
		return class.Name
	})
}

func (s *sections) addProcessors(known *facts) {
	s.addRecords(packed.FeatureNames, packed.Features, len(known.Features), func(i int, w *packed.Writer) string {
		w.Int(known.Features[i].Bit)
		w.Ints(known.Features[i].Implies)
		return known.Features[i].Name
	})
	number := 0
	s.addRecords(packed.CPUNames, packed.CPUs, len(known.Processors), func(i int, w *packed.Writer) string {
		cpu := known.Processors[i]
		w.Ints(cpu.Variants[0].Latencies)
		w.Int(len(cpu.Variants))
		for _, v := range cpu.Variants {
			w.Int(number, v.Mode)
			w.Ints(v.Features)
			number++
		}
		return cpu.Name
	})
}

func (s *sections) addIntrinsics(known *facts) {
	s.addRecords(packed.IntrinsicNames, packed.Intrinsics, len(known.Intrinsics), func(i int, w *packed.Writer) string {
		in := known.Intrinsics[i]
		w.Uint64(in.ImmArgs)
		w.Bool(in.Convergent, in.Reads, in.Writes, in.Divergent, in.Uniform)
		return in.Name
	})
}
