// Package bedrock calls Claude on Amazon Bedrock.
package bedrock

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/provider/internal/messages"
)

// Dial is a [chat.Dialer].
func Dial(ctx context.Context, e chat.Endpoint) (chat.Client, error) {
	authorize, err := newAuthorizer(ctx, e)
	if err != nil {
		return nil, err
	}
	// WithConfig prefers AWS_BEARER_TOKEN_BEDROCK and ANTHROPIC_BEDROCK_BASE_URL
	// to what it is given. So it only adapts the request, and the options after
	// it replace both the URL and the authorization.
	requestAdapter := bedrock.WithConfig(aws.Config{Region: e.AWS.Region, BearerAuthTokenProvider: bedrock.NewStaticBearerTokenProvider("replaced")})
	return messages.NewClient(
		e,
		requestAdapter,
		option.WithBaseURL(cmp.Or(e.BaseURL, "https://bedrock-runtime."+e.AWS.Region+".amazonaws.com")),
		option.WithMiddleware(func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			request.Header.Del("Authorization")
			if err := authorize(request); err != nil {
				return nil, err
			}
			return next(request)
		}),
	), nil
}

func newAuthorizer(ctx context.Context, e chat.Endpoint) (func(*http.Request) error, error) {
	if e.APIKey != "" {
		return func(request *http.Request) error {
			request.Header.Set("Authorization", "Bearer "+e.APIKey)
			return nil
		}, nil
	}
	if e.AWS.Profile == "" && !e.AWS.DefaultChain {
		return newSigner(credentials.NewStaticCredentialsProvider(e.AWS.AccessKeyID, e.AWS.SecretAccessKey, e.AWS.SessionToken), e.AWS.Region), nil
	}
	loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(e.AWS.Region), config.WithSharedConfigProfile(e.AWS.Profile))
	if err != nil {
		return nil, err
	}
	return newSigner(loaded.Credentials, e.AWS.Region), nil
}

func newSigner(source aws.CredentialsProvider, region string) func(*http.Request) error {
	sigV4 := v4.NewSigner()
	return func(request *http.Request) error {
		keys, err := source.Retrieve(request.Context())
		if err != nil {
			return err
		}
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return err
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		hash := sha256.Sum256(body)
		return sigV4.SignHTTP(request.Context(), keys, request, hex.EncodeToString(hash[:]), "bedrock", region, time.Now())
	}
}
