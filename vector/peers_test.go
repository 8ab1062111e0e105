//go:build peers

package vector

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// crossCheck has each side build an index, and both search both.
func crossCheck(t *testing.T, opts WriterOptions, peerOptions map[string]string) {
	data, queries := clustered(3000, 20)
	folder, ids := t.TempDir(), make([]int64, data.rows())
	for i := range ids {
		ids[i] = idOf(i)
	}
	check(t, os.WriteFile(filepath.Join(folder, "tarn"), write(t, data, opts), 0o600))
	peerOptions["index.type"], peerOptions["metric"] = strings.ReplaceAll(string(opts.Type), "-", "_"), string(opts.Metric)
	request, err := json.Marshal(map[string]any{
		"Folder": folder, "Options": peerOptions, "Probes": []int{3, 32},
		"Dimension": data.dimension, "IDs": ids, "Rows": data.values, "Queries": queries.values,
	})
	check(t, err)
	peer := exec.CommandContext(t.Context(), "../build/vectors/venv/bin/python", "-B", "peers/vindex.py")
	peer.Stdin, peer.Stderr = bytes.NewReader(request), os.Stderr
	output, err := peer.Output()
	check(t, err)
	var answers map[string]map[int][][]Hit
	check(t, json.Unmarshal(output, &answers))

	recalls, infos := map[string]float64{}, map[string]Info{}
	for _, writer := range []string{"tarn", "peer"} {
		file, err := os.ReadFile(filepath.Join(folder, writer))
		check(t, err)
		r := open(t, file)
		for _, probes := range []int{3, 32} {
			for i := range queries.rows() {
				sameHits(t, find(t, r, queries.row(i), SearchOptions{Probes: probes}), answers[writer][probes][i])
			}
		}
		infos[writer] = r.Info()
		recalls[writer] = recall(data, queries, opts.Metric, func(i int) []Hit { return answers[writer][32][i] })
	}
	t.Logf("recall: %v", recalls)
	if infos["tarn"] != infos["peer"] {
		t.Errorf("the defaults differ: %+v", infos)
	}
	if noise := 0.07; recalls["tarn"] < recalls["peer"]-noise {
		t.Error("Tarn's index has the lower recall")
	}
}

func TestPeerAndTarnReadEachOther(t *testing.T) {
	forEachIndex(t, func(t *testing.T, opts WriterOptions) { crossCheck(t, opts, map[string]string{}) })
}

func TestPeerRotatedIndex(t *testing.T) {
	crossCheck(t, WriterOptions{Type: PQ, Metric: L2}, map[string]string{"use-opq": "true"})
}
