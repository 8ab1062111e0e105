//go:build !purego

package kernel

import (
	"os"
	"os/exec"
	"testing"
)

// A virtual machine may offer any of these without the others. The test runs itself with each hidden.
func TestTwinsNeedEveryFeatureThatTheyUse(t *testing.T) {
	if os.Getenv("TARN_HIDDEN_FEATURE") != "" {
		if len(instructionSets) > 0 {
			t.Error("the twins are in use")
		}
		return
	}
	for _, feature := range []string{"avx2", "bmi1", "bmi2", "popcnt"} {
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "TARN_HIDDEN_FEATURE="+feature, "GODEBUG=cpu."+feature+"=off")
		if out, err := again.CombinedOutput(); err != nil {
			t.Errorf("without %s: %v\n%s", feature, err, out)
		}
	}
}
