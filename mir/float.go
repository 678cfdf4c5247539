package mir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// floatFormat is a binary floating-point type of LLVM IR.
type floatFormat struct {
	exponentBits, fractionBits int
	// prefix, if any, starts the hexadecimal of the type's own bits. The other
	// types are written as the double of the same value.
	prefix string
}

const (
	doubleFractionBits = 52
	doubleTopExponent  = 0x7ff
)

func floatFormatOf(typeName string) (floatFormat, bool) {
	switch typeName {
	case "half":
		return floatFormat{5, 10, "0xH"}, true
	case "bfloat":
		return floatFormat{8, 7, "0xR"}, true
	case "float":
		return floatFormat{8, 23, ""}, true
	case "double":
		return floatFormat{11, doubleFractionBits, ""}, true
	}
	return floatFormat{}, false
}

func (f floatFormat) topExponent() uint64 { return 1<<f.exponentBits - 1 }
func (f floatFormat) bias() int           { return int(f.topExponent() / 2) }
func (f floatFormat) signBit() int        { return f.exponentBits + f.fractionBits }

func (f floatFormat) parse(text string) (bits uint64, ok bool) {
	if digits, own := strings.CutPrefix(text, f.prefix); own && f.prefix != "" {
		bits, err := strconv.ParseUint(digits, 16, f.signBit()+1)
		return bits, err == nil
	}
	var double uint64
	var err error
	if digits, isHex := strings.CutPrefix(text, "0x"); isHex {
		double, err = strconv.ParseUint(digits, 16, 64)
	} else {
		var value float64
		value, err = strconv.ParseFloat(text, 64)
		double = math.Float64bits(value)
	}
	bits = f.truncate(double)
	return bits, err == nil && f.widen(bits) == double
}

// truncate converts from a double, and is right whenever that loses nothing.
func (f floatFormat) truncate(double uint64) uint64 {
	sign := double >> 63 << f.signBit()
	fraction := double & (1<<doubleFractionBits - 1) >> (doubleFractionBits - f.fractionBits)
	if double>>doubleFractionBits&doubleTopExponent == doubleTopExponent {
		return sign | f.topExponent()<<f.fractionBits | fraction
	}
	magnitude := math.Abs(math.Float64frombits(double))
	_, exponent := math.Frexp(magnitude)
	if biased := exponent - 1 + f.bias(); magnitude != 0 && biased > 0 {
		return sign | min(uint64(biased), f.topExponent())<<f.fractionBits | fraction
	}
	return sign | uint64(math.Ldexp(magnitude, f.bias()-1+f.fractionBits))
}

// widen converts to a double, keeping the payload of a NaN.
func (f floatFormat) widen(bits uint64) uint64 {
	sign := bits >> f.signBit() << 63
	exponent, fraction := bits>>f.fractionBits&f.topExponent(), bits&(1<<f.fractionBits-1)
	if exponent == f.topExponent() {
		return sign | doubleTopExponent<<doubleFractionBits | fraction<<(doubleFractionBits-f.fractionBits)
	}
	if exponent > 0 {
		fraction |= 1 << f.fractionBits
	}
	return sign | math.Float64bits(math.Ldexp(float64(fraction), int(max(exponent, 1))-f.bias()-f.fractionBits))
}

// appendText writes six decimals if they give the value back, as llc does, and else hexadecimal.
func (f floatFormat) appendText(out []byte, bits uint64) []byte {
	if f.prefix != "" {
		return fmt.Appendf(out, "%s%04X", f.prefix, uint16(bits))
	}
	double := f.widen(bits)
	if value := math.Float64frombits(double); !math.IsInf(value, 0) {
		// llc rounds to six digits and pads with a seventh.
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', 5, 64), "e")
		text := digits + "0e" + exponent
		if back, err := strconv.ParseFloat(text, 64); err == nil && back == value {
			return append(out, text...)
		}
	}
	return fmt.Appendf(out, "0x%X", double)
}
