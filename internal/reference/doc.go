// Package reference compares Tarn with Apache Paimon's native engine, paimon-ftindex 0.1.0, on real
// text. It holds only tests, which carry the build tag peers. Run them with .ci/reference, which
// installs the engine and the texts.
package reference
