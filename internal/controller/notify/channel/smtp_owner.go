package channel

import (
	"errors"
	"fmt"
	netmail "net/mail"
	"strings"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// maxAddressBytes is SMTP's limit for a path, without its angle brackets.
	maxAddressBytes = 254
	mailLineBytes   = 1024
)

// ownersLetter returns the mail about one shoot, to those of its owner's addresses that can be written to.
func ownersLetter(change notify.Change) letter {
	notice, shoot := change.Notice(mailLineBytes), change.Shoot
	l := letter{subject: notice.Title, toOwner: true, body: strings.Join([]string{
		strings.Join(notice.Lines, "\n"),
		"The present state, with your garden kubeconfig:\n" + text.Command("shootcare", "describe", shoot.Name, "-n", shoot.Namespace),
		"You get this mail because the Shoot has your address in spec.monitoring.alerting.emailReceivers.",
	}, "\n\n")}
	for _, typed := range lo.UniqBy(change.To, func(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }) {
		if address := strings.TrimSpace(typed); isPlainAddress(address) {
			l.to = append(l.to, address)
		} else {
			l.malformed = append(l.malformed, fmt.Sprintf("%q: not a plain address", text.Clip(typed, maxAddressBytes)))
		}
	}
	return l
}

// isPlainAddress admits one address that needs no quoting, in ASCII. Gardener admits anything in front of the @, also a line break.
func isPlainAddress(address string) bool {
	parsed, err := netmail.ParseAddress(address)
	return err == nil && parsed.String() == "<"+address+">" && len(address) <= maxAddressBytes &&
		!strings.ContainsFunc(address, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '[' })
}

// blame marks an owner's error that came after the server had admitted us and our sender. From there on their addresses or their
// text can be the reason, even for a timeout or a closed connection.
func (l letter) blame(err error) error {
	failure, known := errors.AsType[*Error](err)
	return &Error{message: err.Error(), Rejected: known && failure.Rejected, OfOneShoot: l.toOwner}
}
