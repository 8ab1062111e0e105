// Command tarn runs Tarn for the benchmark, through its public API.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strconv"

	"github.com/tarn/tarn/bench/protocol"
)

func main() {
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	flag.Parse()
	if err := serve(*profile); err != nil {
		log.Fatal(err)
	}
}

func serve(profile string) error {
	if profile != "" {
		if err := os.MkdirAll(filepath.Dir(profile), 0o777); err != nil {
			return err
		}
		file, err := os.Create(profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return protocol.Serve(&runner{}, os.Stdin, os.Stdout)
}

func archivePath(index *protocol.Index, shard int) string {
	return filepath.Join(index.Path, strconv.Itoa(shard))
}
