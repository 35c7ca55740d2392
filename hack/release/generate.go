package main

import (
	"bytes"
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"
)

const (
	crdDir           = "pkg/apis/care/v1alpha1/crds"
	registrationFile = "example/controller-registration.yaml"
	// The records outlive the release, which Gardener also removes from a seed when its last shoot has left.
	keepCRD = `
  annotations:
    helm.sh/resource-policy: keep
    resources.gardener.cloud/keep-object: "true"
`
)

var (
	//go:embed *.yaml.tmpl
	templates embed.FS

	versionLines = regexp.MustCompile(`(?m)^version: .*\nappVersion: .*$`)
	rawChartLine = regexp.MustCompile(`(?m)^  rawChart: (.*)$`)
)

// generate returns every file that is derived from others.
func generate(root fs.FS) (files, error) {
	version, err := readVersion(root)
	if err != nil {
		return nil, err
	}
	generated := files{}
	for _, chartName := range charts {
		_, derived, err := currentChart(root, chartName, version)
		if err != nil {
			return nil, err
		}
		maps.Copy(generated, derived.under("charts/"+chartName))
	}
	chart, _, err := currentChart(root, name, version)
	if err != nil {
		return nil, err
	}
	rawChart, err := encodeChart(root, chart)
	if err != nil {
		return nil, err
	}
	var values struct{ Image struct{ Repository string } }
	if err := yaml.Unmarshal(chart["values.yaml"], &values); err != nil {
		return nil, fmt.Errorf("the chart's values.yaml: %w", err)
	}

	for _, example := range template.Must(template.ParseFS(templates, "*")).Templates() {
		var out bytes.Buffer
		if err := example.Execute(&out, struct{ RawChart, Repository, ChartVersion string }{rawChart, values.Image.Repository, strings.TrimPrefix(version, "v")}); err != nil {
			return nil, err
		}
		generated["example/"+strings.TrimSuffix(example.Name(), ".tmpl")] = out.Bytes()
	}
	return generated, nil
}

// currentChart returns the whole chart as it should be, and the part of it that is derived.
func currentChart(root fs.FS, chartName, version string) (chart, derived files, err error) {
	if chart, err = readTree(root, "charts/"+chartName); err != nil {
		return nil, nil, err
	}
	derived = files{"Chart.yaml": versionLines.ReplaceAllLiteral(chart["Chart.yaml"],
		fmt.Appendf(nil, "version: %s\nappVersion: %s", strings.TrimPrefix(version, "v"), version))}
	if chartName == name {
		err = addSchemaAndCRDs(root, derived)
	}
	maps.Copy(chart, derived)
	return chart, derived, err
}

func addSchemaAndCRDs(root fs.FS, derived files) (err error) {
	if derived["values.schema.json"], err = valuesSchema(); err != nil {
		return err
	}
	crds, err := readTree(root, crdDir)
	if err != nil {
		return err
	}
	// They are templates because gardenlet ignores a chart's crds directory.
	for file, crd := range crds {
		_, plural, _ := strings.Cut(file, "_")
		derived[path.Join("templates", "crd-"+plural)] = bytes.Replace(crd, []byte("\n  annotations:\n"), []byte(keepCRD), 1)
	}
	return nil
}

func chartArchive(chartName string, chart files) ([]byte, error) {
	return tarOf(chart.under(chartName), 0o644)
}

// encodeChart keeps the registration's bytes while they hold the same chart, because Go's releases compress differently.
func encodeChart(root fs.FS, chart files) (string, error) {
	archive, err := chartArchive(name, chart)
	if err != nil {
		return "", err
	}
	registration, _ := fs.ReadFile(root, registrationFile)
	if line := rawChartLine.FindSubmatch(registration); line != nil {
		compressed, decodeErr := base64.StdEncoding.DecodeString(string(line[1]))
		if old, err := decompress(compressed); decodeErr == nil && err == nil && bytes.Equal(old, archive) {
			return string(line[1]), nil
		}
	}
	compressed, err := compress(archive)
	return base64.StdEncoding.EncodeToString(compressed), err
}
