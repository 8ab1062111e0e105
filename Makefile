# `make demo` and `make test` need only Go. The other targets say what else they need.

TARN := bin/tarn
GOROOT_DIR = $(shell go env GOROOT)
FUZZTIME ?= 5m
SOAKTIME ?= 10m

.PHONY: build demo test stress soak lint fuzz bench clean

build:
	CGO_ENABLED=0 go build -o $(TARN) ./cmd/tarn

# Indexes the sources and documents that come with Go, and searches them.
demo: build
	mkdir -p build
	$(TARN) index "$(GOROOT_DIR)/src" "$(GOROOT_DIR)/doc" -o build/go.tarn
	$(TARN) search '+"garbage collector" +"write barrier"' build/go.tarn --limit 3

test:
	go test ./...

# The sweeps in full, and the tests of limits and scale.
stress:
	go test -p 1 -tags stress -timeout 2h ./...

# Many goroutines on shared readers, under the race detector. Needs a C compiler.
soak:
	TARN_SOAK=$(SOAKTIME) go test -race -count=1 -timeout 0 -run Soak ./engine ./capi

# Needs golangci-lint.
lint:
	go vet ./...
	golangci-lint run --build-tags peers,stress ./...

fuzz:
	for target in $$(go test ./fuzz -list '^Fuzz' | grep '^Fuzz'); do \
		go test ./fuzz -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x || exit; \
	done

# bench/README.md says what the peers need.
bench:
	$(if $(CORPUS),,$(error name a JSON Lines file or a folder of them: make bench CORPUS=...))
	go run ./bench -corpus "$(CORPUS)" $(if $(QUERIES),-queries "$(QUERIES)") $(BENCHFLAGS)

clean:
	rm -rf bin build

include capi/targets.mk
