# The C library, the Java plug-in, and their slower checks. The Makefile includes this.

.PHONY: lib jar test-clusters bench-capi

LIBRARY := bin/libpaimon_ftindex_ffi.$(if $(filter darwin,$(shell go env GOOS)),dylib,so)
PACKAGE := java/target/classes/tarn/paimon

# Needs a C compiler. The header that Go writes declares only what entry.c calls.
lib:
	CGO_ENABLED=1 go build -trimpath -buildmode=c-shared -ldflags='-s -w' -o $(LIBRARY) ./capi
	rm $(basename $(LIBRARY)).h
	cp capi/paimon_ftindex.h bin/

# Needs Maven and JDK 11 or later.
jar: lib
	rm -rf java/target
	mkdir -p $(PACKAGE)
	cp $(LIBRARY) $(PACKAGE)/library
	echo $$(go env GOOS)/$$(go env GOARCH) $$(go tool buildid $(LIBRARY)) >$(PACKAGE)/library.id
	mvn -q -B -f java/pom.xml package
	cp java/target/tarn-paimon.jar bin/

# Spark with two executors, and Ray. Needs unprivileged network namespaces, or root.
test-clusters:
	.ci/clients clusters

# Times both libraries through the C interface, PyPaimon and Java: make bench-capi CORPUS=wiki.jsonl
bench-capi:
	$(if $(CORPUS),,$(error name a JSON Lines file or a folder of them: make bench-capi CORPUS=...))
	.ci/clients bench -corpus "$(CORPUS)" $(BENCHFLAGS)
