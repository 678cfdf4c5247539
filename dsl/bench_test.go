package dsl_test

import (
	"os"
	"testing"

	"rwc/dsl"
	"rwc/target/amdgpu"
)

// BenchmarkLoad reads, parses and checks each shipped pack.
func BenchmarkLoad(b *testing.B) {
	for _, pass := range dsl.Passes() {
		b.Run(string(pass), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				library, err := dsl.Open(amdgpu.Target, dsl.Sources{Shipped: os.DirFS("../rules")})
				if err != nil {
					b.Fatal(err)
				}
				pack, err := library.Load(pass)
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(expansions(pack.Rules)), "expansions")
			}
		})
	}
}

// BenchmarkOpen is what every pass pays for the files of the others.
func BenchmarkOpen(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := dsl.Open(amdgpu.Target, dsl.Sources{Paths: []string{"../rules"}}); err != nil {
			b.Fatal(err)
		}
	}
}
