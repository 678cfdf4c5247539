package amdgpu

import (
	"slices"

	"rwc/target"
	"rwc/target/amdgpu/isa"
	"rwc/target/amdgpu/meaning"
	"rwc/term"
)

func modeHooks() []*target.Hook {
	return []*target.Hook{modeHook("on", true), modeHook("off", false)}
}

// modeHook makes one hook for each state of a switch, because neither holds once code has written MODE.
func modeHook(state string, on bool) *target.Hook {
	return &target.Hook{
		Name:   "mode_" + state,
		Doc:    "Whether a switch of the float mode, named as in MIR's `mode:`, is surely " + state + ` at the root: mode_` + state + `("ieee").`,
		Params: []target.Param{{Name: "switch", Kind: target.Word, Words: func() []string { return meaning.ModeSwitches }}},
		Result: target.Bool, AsksMode: true,
		Ask: func(s target.Site, a []target.Arg) uint64 {
			entry := s.Function().Blocks[0].First
			return target.Answer(startsOn(s, a[0].Word) == on && entry != nil && s.Unchanged(isa.Mode, entry, s.Root()))
		},
		Fact: func(p target.Premise) *term.Term {
			return term.Implies(p.Answer, term.Bool(meaning.Mode(p.Function, p.Given[0].Word) == on))
		},
	}
}

// startMode has a bit for each of meaning.ModeSwitches that is on when the function starts.
type startMode byte

func (startMode) IsAnalysis() {}

var startModeKey = &target.AnalysisKey{Name: "float mode"}

func startsOn(s target.Site, name string) bool {
	mode := s.Analysis(startModeKey, func() target.Analysis { return startMode(s.Processor().ModeKey(s.Function())) }).(startMode)
	return mode>>slices.Index(meaning.ModeSwitches, name)&1 != 0
}
