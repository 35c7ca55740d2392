package main

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gardener/gardener/pkg/utils"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/story"
)

const withoutFile = "notifications: [{name: chat, type: slack, secretName: chat, risks: true, groupWait: 5s}]"

// setup is what the operator is given.
type setup struct {
	config  string
	secrets []*corev1.Secret
}

// configure lays the file over the demo's configuration, and points every channel at the receiver.
func configure(path string, target carev1alpha1.Target, to *receiver) (setup, error) {
	demo, err := story.Configuration(target)
	if err != nil {
		return setup{}, err
	}
	data := []byte(withoutFile)
	if path != "" {
		if data, err = os.ReadFile(path); err != nil {
			return setup{}, err
		}
	}
	written, err := config.DecodeOperator(data)
	if err != nil {
		return setup{}, errors.Join(lo.Map(config.Problems(err), func(problem error, _ int) error { return fmt.Errorf("%s: %w", path, problem) })...)
	}

	var s setup
	for i, channel := range written.Notifications {
		if server := channel.SMTP; server != nil {
			server.Host, server.Port, server.Security = to.mail.Config.Host, to.mail.Config.Port, to.mail.Config.Security
			written.Notifications[i].SecretName = ""
		} else if channel.SecretName != "" {
			s.secrets = append(s.secrets, secretFor(channel.SecretName, to))
		}
	}
	s.secrets = lo.UniqBy(s.secrets, (*corev1.Secret).GetName)

	var below, above map[string]any
	if err := errors.Join(yaml.Unmarshal([]byte(demo), &below), yaml.Unmarshal(data, &above)); err != nil {
		return setup{}, err
	}
	merged := utils.MergeMaps(below, above)
	if len(written.Notifications) > 0 {
		merged["notifications"] = written.Notifications
	}
	encoded, err := yaml.Marshal(merged)
	s.config = string(encoded)
	return s, err
}

// secretFor returns a Secret that suits every type of HTTP channel, since several may share one. With a url, none of them
// falls back to its service's own address.
func secretFor(name string, to *receiver) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: landscape.OperatorNamespace, Name: name},
		StringData: map[string]string{
			"url": to.url() + name, "token": "1:sandbox", "chatID": "1", "routingKey": strings.Repeat("0", 32),
			"signingKey": base64.StdEncoding.EncodeToString([]byte("the key of the sandbox")),
		},
	}
}
