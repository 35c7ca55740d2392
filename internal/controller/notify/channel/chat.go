package channel

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

// The size limits of a message's body for each service. The services count characters, so counting bytes is on the safe side.
const (
	slackBytes    = 3000
	teamsBytes    = 3500 // Of 28 KB, in which each line is an element and JSON may take six bytes for one.
	discordBytes  = 1750 // Of 2000, with the title and the fence.
	telegramBytes = 3800 // Of 4096, with the title.
)

// chat posts to a service whose webhook URL is the only credential.
func chat[T any](secret credentials, format func(notify.Message) T, blamesMessage *regexp.Regexp) (deliver, error) {
	to, err := newEndpoint(secret, secret.get(keyURL), blamesMessage)
	return func(ctx context.Context, m notify.Message) error { return to.postJSON(ctx, format(m)) }, err
}

type slackMessage struct {
	Text        string       `json:"text"`
	Mrkdwn      bool         `json:"mrkdwn"`
	UnfurlLinks bool         `json:"unfurl_links"`
	UnfurlMedia bool         `json:"unfurl_media"`
	Blocks      []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji bool   `json:"emoji"`
}

var slackControls = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// slack uses plain_text blocks, in which nothing is parsed. The top-level text is what a push notification shows.
func slack(m notify.Message) slackMessage {
	section := func(s string) slackBlock {
		return slackBlock{Type: "section", Text: slackText{Type: "plain_text", Text: s}}
	}
	return slackMessage{Text: slackControls.Replace(m.Title()), Blocks: []slackBlock{section(m.Title()), section(m.Body(slackBytes))}}
}

type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string    `json:"contentType"`
	Content     teamsCard `json:"content"`
}

type teamsCard struct {
	Type    string       `json:"type"`
	Version string       `json:"version"`
	Body    []teamsBlock `json:"body"`
}

type teamsBlock struct {
	Type    string     `json:"type"`
	Spacing string     `json:"spacing"`
	Inlines []teamsRun `json:"inlines"`
}

type teamsRun struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	Weight string `json:"weight,omitempty"`
}

// teams makes an Adaptive Card for a Workflows webhook. Unlike a TextBlock, a TextRun knows no Markdown. It does expand
// {{DATE(…)}}, so the braces are kept apart.
func teams(m notify.Message) teamsMessage {
	card := teamsCard{Type: "AdaptiveCard", Version: "1.2"}
	add := func(line, weight string) {
		for strings.Contains(line, "{{") {
			line = strings.ReplaceAll(line, "{{", "{ {")
		}
		card.Body = append(card.Body, teamsBlock{Type: "RichTextBlock", Spacing: "Small", Inlines: []teamsRun{{Type: "TextRun", Text: line, Weight: weight}}})
	}
	add(m.Title(), "Bolder")
	for line := range strings.SplitSeq(m.Body(teamsBytes), "\n") {
		add(line, "")
	}
	return teamsMessage{Type: "message", Attachments: []teamsAttachment{{ContentType: "application/vnd.microsoft.card.adaptive", Content: card}}}
}

type discordMessage struct {
	Content         string `json:"content"`
	Flags           int    `json:"flags"`
	AllowedMentions struct {
		Parse [0]string `json:"parse"`
	} `json:"allowed_mentions"`
}

// discord puts all text in a code block, which only backticks could end, and turns mentions off.
func discord(secret credentials) (deliver, error) {
	const suppressEmbeds = 1 << 2
	to, err := newEndpoint(secret, secret.get(keyURL), discordBlamesMessage)
	if err != nil {
		return nil, err
	}
	// Without wait, Discord reports success for a message that it did not save.
	query := to.url.Query()
	query.Set("wait", "true")
	to.url.RawQuery = query.Encode()
	return func(ctx context.Context, m notify.Message) error {
		content := strings.ReplaceAll(m.Title()+"\n"+m.Body(discordBytes), "`", "'")
		return to.postJSON(ctx, discordMessage{Content: "```\n" + content + "\n```", Flags: suppressEmbeds})
	}, nil
}

type telegramMessage struct {
	ChatID      string           `json:"chat_id"`
	Text        string           `json:"text"`
	Entities    []telegramEntity `json:"entities"`
	LinkPreview telegramPreview  `json:"link_preview_options"`
}

type telegramEntity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

type telegramPreview struct {
	IsDisabled bool `json:"is_disabled"`
}

var (
	telegramToken = regexp.MustCompile(`^\d+:[\w-]+$`)
	// These patterns match the 400 answers that are about one message. Telegram also answers 400 if the chat is unknown, has
	// become a supergroup, or is closed to the bot. Every message would then fail alike, so messages are kept until the Secret is
	// corrected.
	telegramBlamesMessage = regexp.MustCompile(`(?i)too.long|entit(y|ies)|text is empty|text must be`)
	// Slack and Discord use 400 for a wrong channel or user, and for a forum channel or a thread, too.
	slackBlamesMessage   = regexp.MustCompile(`invalid_(payload|blocks|attachments)|no_text|too_many_attachments|too_long`)
	discordBlamesMessage = regexp.MustCompile(`"code": ?(50006|50035|50109|200000)\b`)
)

// telegram marks the whole text as preformatted. Even without a parse mode, it would link @names and /commands.
func telegram(secret credentials) (deliver, error) {
	if err := secret.need(keyToken, keyChatID); err != nil {
		return nil, err
	}
	if !telegramToken.MatchString(secret.get(keyToken)) {
		return nil, fmt.Errorf("key %q must hold a bot's token: digits, a colon, then the secret", keyToken)
	}
	to, err := newEndpoint(secret, cmp.Or(secret.get(keyURL), "https://api.telegram.org"), telegramBlamesMessage)
	if err != nil {
		return nil, err
	}
	to.url = to.url.JoinPath("bot"+secret.get(keyToken), "sendMessage")
	return func(ctx context.Context, m notify.Message) error {
		content := m.Title() + "\n" + m.Body(telegramBytes)
		return to.postJSON(ctx, telegramMessage{
			ChatID:      secret.get(keyChatID),
			Text:        content,
			Entities:    []telegramEntity{{Type: "pre", Length: len(utf16.Encode([]rune(content)))}},
			LinkPreview: telegramPreview{IsDisabled: true},
		})
	}, nil
}
