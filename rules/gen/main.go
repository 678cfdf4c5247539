// Command gen precompiles the rules of the working directory into the file that it is given.
package main

import (
	"log"
	"os"

	"rwc/dsl"
	"rwc/target/amdgpu"
)

func main() {
	log.SetFlags(0)
	library, err := dsl.Open(amdgpu.Target, dsl.Sources{Shipped: os.DirFS(".")})
	if err != nil {
		log.Fatal(err)
	}
	precompiled, err := library.Precompile()
	if err == nil {
		err = os.WriteFile(os.Args[1], []byte(precompiled), 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}
