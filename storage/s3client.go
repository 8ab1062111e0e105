package storage

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const addressingVariable = "TARN_S3_ADDRESSING_STYLE"

var s3Clients clients[s3Client]

// An s3Client is the SDK's client, and what it has learnt of buckets.
type s3Client struct {
	*s3.Client
	endpoint    string // empty for Amazon's
	region      string
	regions     sync.Map // of the buckets that are elsewhere
	conditional sync.Map // the buckets that are seen to honour If-None-Match
}

// s3Settings returns the part of the environment that a client depends on.
func s3Settings() string {
	return strings.Join(slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return !strings.HasPrefix(setting, "AWS_") && !strings.HasPrefix(setting, addressingVariable)
	}), "\x00")
}

func newS3Client() (*s3Client, error) {
	ctx, cancel := context.WithTimeout(context.Background(), stallTimeout)
	defer cancel()
	style := os.Getenv(addressingVariable)
	if style != "" && style != "path" && style != "virtual" {
		return nil, fmt.Errorf("%s is %q, and must be path or virtual", addressingVariable, style)
	}
	cfg, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}))
	if err != nil {
		// As text only, here and below: it is not the object that is missing or refused.
		return nil, errors.New("loading the AWS settings: " + err.Error())
	}
	if unsigned, _ := strconv.ParseBool(os.Getenv("AWS_NO_SIGN_REQUEST")); unsigned {
		cfg.Credentials = aws.AnonymousCredentials{}
	} else if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, errors.New("no AWS credentials: set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
			"or AWS_NO_SIGN_REQUEST=true for a public bucket (" + err.Error() + ")")
	}

	c := &s3Client{region: cfg.Region}
	c.Client = s3.NewFromConfig(cfg, func(o *s3.Options) {
		c.endpoint = aws.ToString(o.BaseEndpoint)
		// A server of one's own seldom has a host name for each bucket; OSS insists on one.
		o.UsePathStyle = style == "path" || style == "" && c.endpoint != "" && !strings.Contains(c.endpoint, ".aliyuncs.com")
		o.HTTPClient = o.HTTPClient.(*awshttp.BuildableClient).WithTransportOptions(tune)
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		// Many servers refuse the SDK's own checksums. Uploads carry Content-MD5.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})
	if scheme, _ := cutScheme(c.endpoint); c.endpoint != "" && (!isWeb(scheme) || strings.ContainsAny(c.endpoint, "@?")) {
		return nil, errors.New("the S3 endpoint must start with http:// or https://, and hold no credentials")
	}
	return c, nil
}

// A bucket is a client bound to one bucket.
type bucket struct {
	*s3Client
	name *string
}

// An operation is a method of the SDK's client.
type operation[In, Out any] func(context.Context, In, ...func(*s3.Options)) (Out, error)

// sendOnce makes one attempt at an operation, in the bucket's region.
func sendOnce[In, Out any](ctx context.Context, b bucket, op operation[In, Out], in In) (Out, error) {
	region := b.region
	if known, ok := b.regions.Load(*b.name); ok {
		region = known.(string)
	}
	out, err := op(ctx, in, func(o *s3.Options) { o.Region = region })
	if errors.As(err, new(*smithyhttp.RequestSendError)) && !errors.As(err, new(*tls.CertificateVerificationError)) {
		return out, passingError{err}
	}
	failure, ok := errors.AsType[*awshttp.ResponseError](err)
	if !ok || failure.HTTPStatusCode() == 0 {
		return out, err
	}
	refusal := &statusError{status: failure.HTTPStatusCode()}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		refusal.code, refusal.message = api.ErrorCode(), api.ErrorMessage()
	}
	if right := cmp.Or(failure.Response.Header.Get("X-Amz-Bucket-Region"), region); right != region {
		b.regions.Store(*b.name, right)
		return out, passingError{fmt.Errorf("the bucket is in the region %q", right)}
	}
	if refusal.status < http.StatusMultipleChoices { // it failed after its headers were sent
		return out, passingError{failure.Err}
	}
	return out, refusal
}

// send retries an operation that has no body to rewind.
func send[In, Out any](ctx context.Context, b bucket, op operation[In, Out], in In) (Out, error) {
	return retry(ctx, func() (Out, error) { return sendOnce(ctx, b, op, in) })
}

// hasStatus reports whether err is a refusal with the given status.
func hasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*statusError](err)
	return ok && refusal.status == status
}
