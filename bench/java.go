package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

const oldestJDK = 21

func (t *toolchain) lucene() ([]string, error) {
	jdk, err := newestJDK()
	if err != nil {
		return nil, err
	}
	pom, err := os.ReadFile(filepath.Join(t.sources, "lucene", "pom.xml"))
	if err != nil {
		return nil, err
	}
	jars, err := t.once("jars", pom, func(dir string) error {
		return t.exec("lucene", nil, "mvn", "--batch-mode", "--quiet", "-DoutputDirectory="+dir,
			"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies")
	})
	if err != nil {
		return nil, err
	}
	jars = filepath.Join(jars, "*")

	sources, _ := filepath.Glob(filepath.Join(t.sources, "lucene", "*.java"))
	inputs := []string{jdk, jars}
	for _, source := range sources {
		text, err := os.ReadFile(source)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, string(text))
	}
	classes, err := t.once("classes", inputs, func(dir string) error {
		return t.exec("lucene", nil, append([]string{filepath.Join(jdk, "bin", "javac"), "-cp", jars, "-d", dir}, sources...)...)
	})
	// The parallel collector has the cheapest barriers, and so the fastest single thread.
	return []string{filepath.Join(jdk, "bin", "java"), "-XX:+UseParallelGC",
		"--add-modules", "jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED",
		"-cp", classes + string(filepath.ListSeparator) + jars, "Runner"}, err
}

var jdkVersion = regexp.MustCompile(`JAVA_VERSION="(\d+)`)

// newestJDK looks at JAVA_HOME, at the JDK on PATH, and at those installed beside them.
func newestJDK() (string, error) {
	homes := []string{os.Getenv("JAVA_HOME")}
	if javac, err := exec.LookPath("javac"); err == nil {
		javac, _ = filepath.EvalSymlinks(javac)
		homes = append(homes, filepath.Dir(filepath.Dir(javac)))
	}
	for _, home := range homes {
		beside, _ := filepath.Glob(filepath.Join(filepath.Dir(home), "*"))
		homes = append(homes, beside...)
	}
	best, newest := "", oldestJDK-1
	for _, home := range homes {
		release, _ := os.ReadFile(filepath.Join(home, "release"))
		_, err := exec.LookPath(filepath.Join(home, "bin", "javac"))
		if match := jdkVersion.FindSubmatch(release); match != nil && err == nil {
			if version, _ := strconv.Atoi(string(match[1])); version > newest {
				best, newest = home, version
			}
		}
	}
	if best == "" {
		return "", fmt.Errorf("no JDK %d or later was found: set JAVA_HOME", oldestJDK)
	}
	return best, nil
}
