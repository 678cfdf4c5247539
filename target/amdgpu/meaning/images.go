package meaning

import (
	"fmt"
	"strings"

	"rwc/mir"
)

// plainImage starts the names that plainImageAccess gives.
const plainImage = "image "

// plainImageAccess names an access of a two-dimensional image that uses no
// option, alike before and after selection. Its registers are then all its
// sources. For any other instruction it returns "".
func (b *builder) plainImageAccess() string {
	operation, channels, ok := b.genericImageAccess()
	if !ok {
		operation, channels, ok = b.selectedImageAccess()
	}
	if !ok {
		return ""
	}
	return fmt.Sprintf("%s%s of channels %#x", plainImage, operation, channels)
}

// genericImageAccess relies on the channel mask being the first immediate.
func (b *builder) genericImageAccess() (operation string, channels int64, ok bool) {
	operation, isImage := strings.CutPrefix(b.intrinsic(), "llvm.amdgcn.image.")
	operation, isFlat := strings.CutSuffix(operation, ".2d")
	if !isImage || !isFlat {
		return "", 0, false
	}
	for _, o := range b.in.Operands {
		switch {
		case o.Kind != mir.ImmKind:
		case !ok:
			channels, ok = o.Imm, true
		case o.Imm != 0:
			return "", 0, false
		}
	}
	return operation, channels, ok
}

// selectedImageAccess reads a name such as IMAGE_SAMPLE_LZ_V4_V2, which counts the dwords of data and address.
func (b *builder) selectedImageAccess() (operation string, channels int64, ok bool) {
	name, isImage := strings.CutPrefix(b.desc.Name, "IMAGE_")
	operation, sizes, _ := strings.Cut(name, "_V")
	if !isImage || !strings.Contains(sizes, "_V2") {
		return "", 0, false
	}
	for i, o := range b.in.Explicit() {
		if o.Kind != mir.ImmKind || i >= len(b.desc.Operands) {
			continue
		}
		// An access without a sampler takes coordinates that are not normalized.
		switch field := b.desc.Operands[i].Name; {
		case field == "dmask":
			channels = o.Imm
		case field == "dim", field == "unorm" && !strings.HasPrefix(operation, "SAMPLE"):
			if o.Imm != 1 {
				return "", 0, false
			}
		case o.Imm != 0:
			return "", 0, false
		}
	}
	return strings.ToLower(strings.ReplaceAll(operation, "_", ".")), channels, true
}
