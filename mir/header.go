package mir

import (
	"slices"
	"strings"
)

// section is one key of a function's header, with its lines as they were read.
type section struct {
	key, text string
	value     Node
}

// LiveIn is an entry of the header's list of arguments.
type LiveIn struct {
	// Virtual is NoReg if there is none, and Physical if the target does not know it.
	Physical, Virtual Reg

	name string
}

// regHint is what the header's list says of a register besides its class.
type regHint struct {
	// The preferred register is virtual, or else as written.
	virtual   Reg
	preferred string
	flags     string
}

// propKeys are the header's flags that every printed function has, in llc's order.
var propKeys = [...]struct {
	key  string
	prop Props
}{
	{"legalized", Legalized},
	{"regBankSelected", RegBankSelected},
	{"selected", Selected},
	{"failedISel", FailedISel},
	{"tracksRegLiveness", TracksLiveness},
}

// keyOrder is the order in which llc prints a header.
var keyOrder = [...]string{
	"name", "alignment", "exposesReturnsTwice", "legalized", "regBankSelected", "selected",
	"failedISel", "tracksRegLiveness", "hasWinCFI", "noPhis", "isSSA", "noVRegs", "hasFakeUses",
	"callsEHReturn", "callsUnwindInit", "hasEHCatchret", "hasEHContTarget", "hasEHScopes",
	"hasEHFunclets", "isOutlined", "debugInstrRef", "failsVerification", "tracksDebugUserValues",
	"registers", "liveins", "calleeSavedRegisters", "frameInfo", "fixedStack", "stack",
	"entry_values", "callSites", "debugValueSubstitutions", "constants", "machineFunctionInfo",
}

// keyRank puts keys that keyOrder lacks last.
func keyRank(key string) uint { return uint(slices.Index(keyOrder[:], key)) }

func (f *Function) section(key string) *section {
	for i := range f.sections {
		if f.sections[i].key == key {
			return &f.sections[i]
		}
	}
	return nil
}

// Header returns the value that a key of the header had when it was read, such
// as "machineFunctionInfo" or "stack".
func (f *Function) Header(key string) Node {
	if s := f.section(key); s != nil {
		return s.value
	}
	return Node{}
}

// HeaderText returns the whole lines of a key of the header, or "" if it is missing.
func (f *Function) HeaderText(key string) string {
	if s := f.section(key); s != nil {
		return s.text
	}
	return ""
}

// SetHeaderText replaces or adds the whole lines of a key that rwc passes through.
func (f *Function) SetHeaderText(key, text string) {
	f.addSection(key)
	_, value, _ := Node{text: text}.cutKey()
	*f.section(key) = section{key, text, value}
}

// SetHeaderField replaces or adds a field of a key whose value is a mapping.
func (f *Function) SetHeaderField(key, field, value string) {
	mapping, indent := f.Header(key), "  "
	if mapping.isMapping() {
		indent = strings.Repeat(" ", mapping.column)
	}
	lines, place := []string{key + ":"}, -1
	for entry := range mapping.entries() {
		if name, _, _ := entry.cutKey(); name == field {
			place = len(lines)
		} else {
			lines = append(lines, indent+strings.TrimSpace(entry.text))
		}
	}
	if place < 0 {
		place = len(lines)
	}
	f.SetHeaderText(key, strings.Join(slices.Insert(lines, place, indent+field+": "+value), "\n")+"\n")
}

// addSection adds a key, if it is missing, where llc would print it.
func (f *Function) addSection(key string) {
	if f.section(key) != nil {
		return
	}
	rank := keyRank(key)
	i := slices.IndexFunc(f.sections, func(s section) bool { return keyRank(s.key) > rank })
	if i < 0 {
		i = len(f.sections)
	}
	f.sections = slices.Insert(f.sections, i, section{key: key})
}

func (f *Function) addPrintedSections() {
	f.addSection("name")
	for _, flag := range propKeys {
		f.addSection(flag.key)
	}
	f.addSection("registers")
}

// isDump reports whether llc wrote the header, since people leave this key out.
func (f *Function) isDump() bool { return f.section("tracksDebugUserValues") != nil }
