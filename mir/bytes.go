package mir

import (
	"encoding/binary"
	"math/bits"
)

// This file searches text eight bytes at a time. The stretches are too short to pay for a call of the library.

const (
	eachByte  = 0x0101010101010101
	highBits  = 0x80 * eachByte
	wordBytes = 8
)

func wordAt(text string, i int) uint64 {
	return binary.LittleEndian.Uint64([]byte(text[i : i+wordBytes]))
}

// bytesBelow sets the high bit of the first byte of word that is less than limit, and perhaps of later ones.
func bytesBelow(word uint64, limit byte) uint64 {
	return (word - uint64(limit)*eachByte) &^ word & highBits
}

func bytesEqual(word uint64, c byte) uint64 { return bytesBelow(word^uint64(c)*eachByte, 1) }

func firstMarked(marks uint64) int { return bits.TrailingZeros64(marks) / 8 }

// longestPhrase bounds the searches below, which give their start if they find nothing.
const longestPhrase = 96

// phraseEnd finds the next comma, newline or stop.
func (s *scanner) phraseEnd(start int, stop byte) int {
	for i, limit := start, min(start+longestPhrase, len(s.text)-wordBytes); i <= limit; i += wordBytes {
		word := wordAt(s.text, i)
		if marks := bytesEqual(word, ',') | bytesEqual(word, '\n') | bytesEqual(word, stop); marks != 0 {
			return i + firstMarked(marks)
		}
	}
	return start
}

// headEnd finds the first blank after the next capital letter.
func (s *scanner) headEnd() int {
	i, limit := s.pos, min(s.pos+longestPhrase, len(s.text)-wordBytes)
	for ; i <= limit; i += wordBytes {
		// Capitals have bit 6 without bit 5.
		word := wordAt(s.text, i)
		if marks := word << 1 &^ (word << 2) & highBits; marks != 0 {
			i += firstMarked(marks)
			break
		}
	}
	for ; i <= limit; i += wordBytes {
		if marks := bytesBelow(wordAt(s.text, i), ' '+1); marks != 0 {
			return i + firstMarked(marks)
		}
	}
	return s.pos
}

// shortNumber reads the digits at start, but no more than surely fit.
func shortNumber(text string, start int) (n uint64, end int) {
	const surelyFits = 19
	for end = start; isDigit(text[end]) && end-start < surelyFits; end++ {
		n = n*10 + uint64(text[end]-'0')
	}
	return n, end
}
