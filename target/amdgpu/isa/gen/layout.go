package main

import "fmt"

// registerWidths takes a register's width from its classes, else from its place
// in a larger register. The few with neither, such as MODE, have 32 bits.
func registerWidths(known *facts) []int {
	widths := make([]int, len(known.Registers))
	for r := 1; r < len(widths); r++ {
		widths[r] = 32
	}
	for r, reg := range known.Registers {
		for _, part := range reg.Parts {
			widths[part[0]] = part[2]
			widths[r] = max(widths[r], part[1]+part[2])
		}
	}
	for _, class := range known.Classes {
		for _, r := range class.Members {
			widths[r] = class.Bits
		}
	}
	return widths
}

// layOut gives every register a first bit in one imaginary register file, such
// that two registers alias exactly where their bits overlap.
func layOut(regs []register, widths []int) ([]int, error) {
	type link struct{ to, distance int }
	links := make([][]link, len(regs))
	for r, reg := range regs {
		for _, part := range reg.Parts {
			links[r] = append(links[r], link{part[0], part[1]})
			links[part[0]] = append(links[part[0]], link{r, -part[1]})
		}
	}
	first, placed, free := make([]int, len(regs)), make([]bool, len(regs)), 0
	for seed := range regs {
		if placed[seed] {
			continue
		}
		placed[seed] = true
		group, lowest := []int{seed}, 0
		for i := 0; i < len(group); i++ {
			for _, l := range links[group[i]] {
				at := first[group[i]] + l.distance
				if !placed[l.to] {
					placed[l.to], first[l.to], lowest = true, at, min(lowest, at)
					group = append(group, l.to)
				} else if first[l.to] != at {
					return nil, fmt.Errorf("$%s has no single place in the register file", regs[l.to].Name)
				}
			}
		}
		shift := (free+31)&^31 - lowest // each group starts at a whole word
		for _, r := range group {
			first[r] += shift
			free = max(free, first[r]+widths[r])
		}
	}
	return first, nil
}
