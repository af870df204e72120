// Checks a checkpoint, a receipt's proofs and a consistency proof with Go's own transparency log.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type receipt struct {
	Checkpoint string
	Entries    []struct {
		Body  string
		Proof []tlog.Hash
	}
	Earlier []struct {
		Size  int64
		Root  tlog.Hash
		Proof []tlog.Hash
	}
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func main() {
	var given receipt
	must(json.NewDecoder(os.Stdin).Decode(&given))
	verifier, err := note.NewVerifier(os.Args[1])
	must(err)
	opened, err := note.Open([]byte(given.Checkpoint), note.VerifierList(verifier))
	must(err)
	lines := strings.Split(opened.Text, "\n")
	size, err := strconv.ParseInt(lines[1], 10, 64)
	must(err)
	root, err := tlog.ParseHash(lines[2])
	must(err)
	for _, entry := range given.Entries {
		var place struct{ Seq int64 }
		must(json.Unmarshal([]byte(entry.Body), &place))
		must(tlog.CheckRecord(entry.Proof, size, root, place.Seq, tlog.RecordHash([]byte(entry.Body))))
	}
	for _, earlier := range given.Earlier {
		must(tlog.CheckTree(earlier.Proof, size, root, earlier.Size, earlier.Root))
	}
	fmt.Println(len(given.Entries), len(given.Earlier))
}
