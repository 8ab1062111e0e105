package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

const maxLogLines = 1_000_000

// generateLogs yields lines like a service's log. Unlike prose, they have
// a few words that are in most rows, and very many that are in only one.
func generateLogs(lines int, yield func(string)) {
	random := rand.New(rand.NewPCG(2, 2))
	skewed := func(list string) func() string {
		choices := strings.Split(list, ",")
		zipf := rand.NewZipf(random, 2, 1, uint64(len(choices)-1))
		return func() string { return choices[zipf.Uint64()] }
	}
	level := skewed("INFO,DEBUG,WARN,ERROR")
	service := skewed("gateway,checkout,catalog,search,billing,accounts,mailer,scheduler")
	method := skewed("GET,POST,PUT,DELETE")
	resource := skewed("items,orders,users,carts,invoices,reviews,sessions")
	status := skewed("200,304,404,201,500,401,503")
	cause := skewed("connection reset by peer,deadline exceeded,too many open files,no space left on device")
	user := rand.NewZipf(random, 1.1, 10, 200_000)

	now := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	for range lines {
		now = now.Add(time.Duration(random.IntN(500)) * time.Millisecond)
		millis := int(random.ExpFloat64() * 40)
		address := fmt.Sprintf("10.%d.%d.%d", random.IntN(4), random.IntN(32), random.IntN(256))
		var message string
		switch kind := random.IntN(20); {
		case kind < 12:
			message = fmt.Sprintf("%s /api/v2/%s/%d status=%s took %dms from %s", method(), resource(), random.IntN(100_000), status(), millis, address)
		case kind < 16:
			message = fmt.Sprintf("cache miss for %s of user u%d, loaded in %dms", resource(), user.Uint64(), millis)
		case kind < 19:
			message = fmt.Sprintf("user u%d signed in from %s", user.Uint64(), address)
		default:
			message = fmt.Sprintf("call to %s at %s failed: %s; retry %d of 5", service(), address, cause(), 1+random.IntN(5))
		}
		yield(fmt.Sprintf("%s %s %s trace=%012x %s", now.Format("2006-01-02 15:04:05.000"), level(), service(), random.Uint64()>>16, message))
	}
}
