package channel

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// The keys of a channel's Secret.
const (
	keyURL        = "url"
	keySigningKey = "signingKey"
	keyToken      = "token"
	keyChatID     = "chatID"
	keyUsername   = "username"
	keyPassword   = "password"
	keyCA         = "ca.crt"
)

// credentials are a Secret's data. Errors about them name keys, never values.
type credentials map[string][]byte

// get returns a key's value, without the byte-order mark and the white space that editors and shells put around it.
func (c credentials) get(key string) string {
	return strings.TrimSpace(strings.TrimPrefix(string(c[key]), "\uFEFF"))
}

func (c credentials) need(keys ...string) error {
	for _, key := range keys {
		if c.get(key) == "" {
			return fmt.Errorf("key %q is missing or empty", key)
		}
	}
	return nil
}

func (c credentials) tls() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(c[keyCA]) > 0 {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(c.get(keyCA))) {
			return nil, fmt.Errorf("key %q holds no PEM certificate", keyCA)
		}
	}
	return config, nil
}

// redact takes the credentials out of an error, in the forms in which they are sent: receivers quote what they refuse.
func (c credentials) redact(message string) string {
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	secrets := []string{c.get(keyURL), c.get(keySigningKey), c.get(keyToken)}
	if password := c.get(keyPassword); password != "" {
		secrets = append(secrets, password, encode(password), encode("\x00"+c.get(keyUsername)+"\x00"+password))
	}
	_, tokenSecret, _ := strings.Cut(c.get(keyToken), ":")
	secrets = append(secrets, tokenSecret)
	if address, err := url.Parse(c.get(keyURL)); err == nil {
		if password, has := address.User.Password(); has {
			secrets = append(secrets, password, encode(address.User.Username()+":"+password))
		}
		parts := strings.FieldsFunc(address.EscapedPath()+"/"+address.Path+"/"+address.RawQuery, func(r rune) bool { return strings.ContainsRune("/&=", r) })
		parts = append(parts, slices.Concat(slices.Collect(maps.Values(address.Query()))...)...)
		// Do not redact parts under six bytes. They are words such as "api", whose removal would garble the message.
		secrets = append(secrets, slices.DeleteFunc(parts, func(part string) bool { return len(part) < 6 })...)
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	return message
}
