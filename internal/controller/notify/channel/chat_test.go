package channel_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

// A service is a mock of a chat service's documented API. It fails on a request that the service would refuse or in
// which it would interpret anything, and returns the text that a reader sees.
type service func(g *WithT, request notifytest.Request) string

var services = map[v1alpha1.ChannelType]service{
	v1alpha1.ChannelSlack: slack, v1alpha1.ChannelTeams: teams, v1alpha1.ChannelDiscord: discord, v1alpha1.ChannelTelegram: telegram,
}

func slack(g *WithT, request notifytest.Request) string {
	message, err := strictly[struct {
		Text        string
		Mrkdwn      *bool
		UnfurlLinks *bool `json:"unfurl_links"`
		UnfurlMedia *bool `json:"unfurl_media"`
		Blocks      []struct {
			Type string
			Text struct {
				Type, Text string
				Emoji      *bool
			}
		}
	}](request.Body)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect([]*bool{message.Mrkdwn, message.UnfurlLinks, message.UnfurlMedia}).To(HaveEach(HaveValue(BeFalse())))
	g.Expect(message.Text).To(MatchRegexp(`^[^<>]+$`))
	g.Expect(len(message.Blocks)).To(BeNumerically("<=", 50))
	var shown []string
	for _, block := range message.Blocks {
		g.Expect(block.Type + " " + block.Text.Type).To(Equal("section plain_text"))
		g.Expect(block.Text.Emoji).To(HaveValue(BeFalse()))
		g.Expect(utf8.RuneCountInString(block.Text.Text)).To(And(BeNumerically(">", 0), BeNumerically("<=", 3000)))
		shown = append(shown, block.Text.Text)
	}
	return strings.Join(shown, "\n")
}

func teams(g *WithT, request notifytest.Request) string {
	message, err := strictly[struct {
		Type        string
		Attachments []struct {
			ContentType string
			Content     struct {
				Type, Version string
				Body          []struct {
					Type, Spacing string
					Inlines       []struct{ Type, Text, Weight string }
				}
			}
		}
	}](request.Body)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(len(request.Body)).To(BeNumerically("<=", 28_000))
	g.Expect(request.URL.RawQuery).To(Equal("sig="+credential+"%2F"), "the signature in the address is untouched")
	g.Expect(message.Attachments).To(HaveLen(1))
	card := message.Attachments[0].Content
	g.Expect([]string{message.Type, message.Attachments[0].ContentType, card.Type, card.Version}).To(
		Equal([]string{"message", "application/vnd.microsoft.card.adaptive", "AdaptiveCard", "1.2"}))
	var shown []string
	for _, block := range card.Body {
		g.Expect(block.Type).To(Equal("RichTextBlock"))
		for _, run := range block.Inlines {
			g.Expect(run.Type).To(Equal("TextRun"))
			g.Expect(run.Text).NotTo(ContainSubstring("{{"))
			shown = append(shown, run.Text)
		}
	}
	return strings.Join(shown, "\n")
}

func discord(g *WithT, request notifytest.Request) string {
	message, err := strictly[struct {
		Content         string
		Flags           int
		AllowedMentions struct{ Parse []string } `json:"allowed_mentions"`
	}](request.Body)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(request.URL.Query().Get("wait")).To(Equal("true"))
	g.Expect(utf8.RuneCountInString(message.Content)).To(BeNumerically("<=", 2000))
	g.Expect(message.AllowedMentions.Parse).To(And(Not(BeNil()), BeEmpty()))
	g.Expect(message.Flags).To(Equal(4), "SUPPRESS_EMBEDS")
	g.Expect(message.Content).To(MatchRegexp("^```\n[^`]+\n```$"))
	return strings.Trim(message.Content, "`\n")
}

func telegram(g *WithT, request notifytest.Request) string {
	type entity struct {
		Type           string
		Offset, Length int
	}
	message, err := strictly[struct {
		ChatID   string `json:"chat_id"`
		Text     string
		Entities []entity
		Preview  struct {
			IsDisabled bool `json:"is_disabled"`
		} `json:"link_preview_options"`
	}](request.Body)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(request.URL.Path).To(Equal("/bot123:" + credential + "/sendMessage"))
	g.Expect(message.ChatID).To(Equal("-1001"))
	g.Expect(message.Preview.IsDisabled).To(BeTrue())
	units := len(utf16.Encode([]rune(message.Text)))
	g.Expect(units).To(BeNumerically("<=", 4096))
	g.Expect(message.Entities).To(ConsistOf(entity{Type: "pre", Length: units}))
	return message.Text
}

func shownBy(t *testing.T, channelType v1alpha1.ChannelType, message notify.Message) string {
	g, receiver := NewWithT(t), notifytest.NewReceiver(t)
	g.Expect(at(channelType, receiver.URL).Send(t.Context(), message)).To(Succeed())
	g.Expect(receiver.Accepted()).To(HaveLen(1))
	request := receiver.Accepted()[0]
	g.Expect(request.Method + " " + request.Header.Get("Content-Type")).To(Equal("POST application/json"))
	return services[channelType](g, request)
}

func TestChatShowsTextAsText(t *testing.T) {
	for channelType := range services {
		t.Run(string(channelType), func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(shownBy(t, channelType, plain)).To(Equal(plain.Title() + "\n" + plain.Body(1000)))

			shown := shownBy(t, channelType, failure(1, "@here\n<@U1>", hostile))
			g.Expect(shown).To(ContainSubstring("\n- Queue web/@here <@U1>: " + markup))
			g.Expect(strings.Split(shown, "\n")).To(HaveLen(4), "a line break in the text starts no line")
		})
	}
}

func TestChatKeepsToTheServicesLimits(t *testing.T) {
	var changes []notify.Change
	for i := range 250 {
		change := plain.Changes[0]
		change.Type = notify.ConditionRecovered
		change.Shoot.Name, change.Shoot.ControlPlaneNamespace = fmt.Sprint(i), fmt.Sprint(i)
		changes = append(changes, change)
	}
	for channelType := range services {
		t.Run(string(channelType), func(t *testing.T) {
			for _, filler := range []string{"x", "<", "{", "`", "🔥"} {
				message := failure(10, "q", strings.Repeat(filler, 512))
				message.Changes[0].Shoot.Name = strings.Repeat("s", 300)
				NewWithT(t).Expect(shownBy(t, channelType, message)).To(MatchRegexp(`- and \d+ more$`))
			}
			NewWithT(t).Expect(shownBy(t, channelType, notify.Summary(changes))).To(MatchRegexp(`(?s)^Summary of 250 changes in 250 shoots.*- and \d+ more$`))
		})
	}
}
