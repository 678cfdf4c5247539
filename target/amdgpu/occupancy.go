package amdgpu

import (
	"strconv"
	"strings"

	"rwc/mir"
	"rwc/target/amdgpu/isa"
)

var (
	featureMoreVGPRs = isa.MustFeature("allocate1_5xvgprs")
	featureGFX103    = isa.MustFeature("gfx10-3-insts")
)

// vectorFile is how a SIMD shares its vector registers among waves.
type vectorFile struct{ size, granule, maxWaves int }

func (p *processor) vectorFile() vectorFile {
	// From GFX10 the file holds twice as many registers for wave32.
	scale := 64 / p.Lanes()
	switch gpu := p.gpu; {
	case gpu.Has(featureGFX90A):
		return vectorFile{512, 8, 8}
	case gpu.Generation < 10:
		return vectorFile{256, 4, 10}
	case gpu.Has(featureMoreVGPRs):
		return vectorFile{768 * scale, 12 * scale, 16}
	case gpu.Has(featureGFX103):
		return vectorFile{512 * scale, 8 * scale, 16}
	}
	return vectorFile{512 * scale, 4 * scale, 20}
}

func (p *processor) RegisterBudget(f *mir.Function, isVector bool, used int) int {
	const addressable = 256
	if !isVector {
		return min(p.scalarBudget(used), requested(f, "amdgpu-num-sgpr", addressable)-keptScalars)
	}
	file := p.vectorFile()
	waves := file.size / max(1, (used+file.granule-1)/file.granule*file.granule)
	waves = min(max(waves, p.wavesPerGroup(f), requested(f, "amdgpu-waves-per-eu", 1)), file.maxWaves)
	return min(file.size/waves/file.granule*file.granule, addressable, requested(f, "amdgpu-num-vgpr", addressable))
}

// requested is the first number of a function's attribute. Zero, as in llc, asks for nothing.
func requested(f *mir.Function, attribute string, otherwise int) int {
	numbers, _ := f.IR().Attribute(attribute)
	first, _, _ := strings.Cut(numbers, ",")
	if n, err := strconv.Atoi(strings.TrimSpace(first)); err == nil && n > 0 {
		return n
	}
	return otherwise
}

// keptScalars are VCC and the other registers that llc does not allocate.
const keptScalars = 6

// scalarBudget goes by occupancy, which scalars no longer limit from GFX10.
func (p *processor) scalarBudget(used int) int {
	const addressable = 102
	steps := []int{80, 88, 100}
	if p.gpu.Generation < 8 {
		steps = []int{48, 56, 64, 72, 80}
	}
	for _, step := range steps {
		if used <= step-keptScalars && p.gpu.Generation < 10 && (step == 100 || !p.gpu.Has(featureGFX90A)) {
			return step - keptScalars
		}
	}
	return addressable
}

// wavesPerGroup is how many waves of one workgroup must fit on each of its four SIMDs.
func (p *processor) wavesPerGroup(f *mir.Function) int {
	const simds, usualLimit = 4, 1024
	sizes, _ := f.IR().Attribute("amdgpu-flat-work-group-size")
	_, largest, _ := strings.Cut(sizes, ",")
	threads, err := strconv.Atoi(largest)
	if err != nil {
		threads = usualLimit
	}
	return max(1, (threads+simds*p.Lanes()-1)/(simds*p.Lanes()))
}
