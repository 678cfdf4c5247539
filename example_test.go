package rwc_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"rwc"
	"rwc/dsl"
	"rwc/target"
)

func Example() {
	rules, err := rwc.LoadRules() // the shipped ones
	if err != nil {
		log.Fatal(err)
	}
	file, err := rwc.Parse("bit.mir", `
name: test_bit
body: |
  bb.0:
    %0:sreg_32 = COPY $sgpr0
    %1:sreg_32 = S_AND_B32 %0, 8, implicit-def dead $scc
    S_CMP_LG_U32 %1, 0, implicit-def $scc
    S_ENDPGM 0, implicit $scc
`)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range file.Functions {
		if err := rules.Apply(f, rwc.Options{GPU: target.Spec{CPU: "gfx900"}}); err != nil {
			log.Fatal(err)
		}
		fmt.Print(f.Body()) // file.String() is the whole file
	}
	// Output:
	//   bb.0:
	//     %0:sreg_32 = COPY $sgpr0
	//     S_BITCMP1_B32 %0, 3, implicit-def $scc
	//     S_ENDPGM 0, implicit $scc
}

func ExampleRules_Stream() {
	rules, err := rwc.LoadRules("rules/peephole")
	if err != nil {
		log.Fatal(err)
	}
	in, err := os.Open("corpus/compare.mir")
	if err != nil {
		log.Fatal(err)
	}
	defer in.Close()
	options := rwc.StreamOptions{Options: rwc.Options{Passes: []dsl.Pass{dsl.Peephole}}}
	summary, err := rules.Stream(context.Background(), io.Discard, in.Name(), in, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Changed, "of", summary.Functions, "functions changed")
	// Output: 2 of 3 functions changed
}
