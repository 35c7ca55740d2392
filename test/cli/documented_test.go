package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// documented HEADING N runs the Nth shell block under that heading of docs/install.md, with the contexts "garden" and "seed".
func documented(ts *testscript.TestScript, _ bool, args []string) {
	page, err := os.ReadFile(filepath.Join(root, "docs", "install.md"))
	ts.Check(err)
	number, err := strconv.Atoi(args[1])
	ts.Check(err)
	_, section, _ := strings.Cut(string(page), "\n## "+args[0]+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := shellBlock.FindAllStringSubmatch(section, -1)
	if len(blocks) < number {
		ts.Fatalf("%q has only %d shell blocks", args[0], len(blocks))
	}

	merged := clientcmdapi.NewConfig()
	for name, variable := range map[string]string{"garden": "GARDEN", "seed": "KUBECONFIG"} {
		config, err := clientcmd.LoadFromFile(ts.Getenv(variable))
		ts.Check(err)
		current := config.Contexts[config.CurrentContext]
		merged.Clusters[name], merged.AuthInfos[name] = config.Clusters[current.Cluster], config.AuthInfos[current.AuthInfo]
		merged.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	}
	kubeconfig := ts.MkAbs("landscape.kubeconfig")
	ts.Check(clientcmd.WriteToFile(*merged, kubeconfig))
	path := filepath.Dir(ts.Getenv("KUBECTL")) + string(filepath.ListSeparator) + ts.Getenv("PATH")
	ts.Check(ts.Exec("env", "KUBECONFIG="+kubeconfig, "PATH="+path, "sh", "-ec", blocks[number-1][1]))
}
