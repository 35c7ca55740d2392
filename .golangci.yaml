version: "2"
run:
  timeout: 30m
  build-tags: [kubelet, browser]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, durationcheck, errorlint, forbidigo, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    depguard:
      rules:
        # These decide, and so must be given everything that they decide on.
        pure:
          files:
          - "**/pkg/**"
          - "!$test"
          deny:
          - {pkg: k8s.io/client-go, desc: pure packages do no I/O}
          - {pkg: sigs.k8s.io/controller-runtime, desc: pure packages do no I/O}
          - {pkg: os, desc: pure packages do no I/O}
          - {pkg: net/http, desc: pure packages do no I/O}
          - {pkg: github.com/shoot-care/gardener-extension-shoot-care/internal, desc: pure packages do no I/O}
        # Health is judged from these, so they know nothing of it.
        below-health:
          files: ["**/pkg/apis/**", "**/pkg/config/**", "**/pkg/document/**", "**/pkg/expression/**", "**/pkg/snapshot/**", "**/pkg/text/**", "!$test"]
          deny:
          - {pkg: github.com/shoot-care/gardener-extension-shoot-care/pkg/health, desc: health stands above this package}
          - {pkg: github.com/shoot-care/gardener-extension-shoot-care/pkg/summary, desc: summary stands above this package}
        # The terminal and the pages share these words.
        no-output:
          files: ["**/internal/present/**", "!$test"]
          deny:
          - {pkg: github.com/charmbracelet, desc: present knows no terminal}
          - {pkg: html, desc: present knows no HTML}
        # A query answers with data, so that any output can format it.
        no-terminal:
          files: ["**/internal/query/**", "!$test"]
          deny:
          - {pkg: github.com/shoot-care/gardener-extension-shoot-care/internal/cli, desc: a query knows no output}
          - {pkg: github.com/spf13, desc: a query knows no flags}
          - {pkg: github.com/charmbracelet, desc: a query knows no terminal}
          - {pkg: golang.org/x/term, desc: a query knows no terminal}
          - {pkg: os, desc: a query prints nothing}
    forbidigo:
      forbid:
      - {pattern: ^lo\.UniqMap$, msg: 'its order is random, so a text made from it would keep changing; use lo.Uniq(lo.Map(…))'}
    revive:
      enable-default-rules: true
      rules:
      - {name: dot-imports, arguments: [{allowedPackages: [github.com/onsi/gomega, github.com/onsi/gomega/gstruct]}]}
    staticcheck:
      dot-import-whitelist: [github.com/onsi/gomega, github.com/onsi/gomega/gstruct]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/shoot-care/gardener-extension-shoot-care]
