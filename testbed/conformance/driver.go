// The Go client's program for the conformance suite. testbed/src/driver.rs describes what it does.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ranknode"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func milliseconds(variable string) time.Duration {
	return time.Duration(must(strconv.Atoi(os.Getenv(variable)))) * time.Millisecond
}

func connect() (*ranknode.Client, error) {
	config := ranknode.Config{
		Addresses:     strings.Fields(os.Getenv("NODES")),
		UseConsul:     os.Getenv("NODES") == "",
		ConsulService: os.Getenv("SERVICE"),
		Token:         os.Getenv("TOKEN"),
		Patience:      milliseconds("PATIENCE_MS"),
		Deadline:      time.Minute,
	}
	if file := os.Getenv("CA_FILE"); file != "" {
		config.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		config.TLS.RootCAs.AppendCertsFromPEM(must(os.ReadFile(file)))
	}
	return ranknode.Dial(ctx, config)
}

func reserve(good string, requestID []string) (string, error) {
	client, err := connect()
	if err != nil {
		return "", err
	}
	defer client.Close()
	for _, id := range requestID {
		client = client.WithRequestID(id, must(time.ParseDuration(os.Getenv("REQUEST_TTL")+"s")))
	}
	ctx, cancel := context.WithTimeout(ctx, milliseconds("DEADLINE_MS"))
	defer cancel()
	reply, err := client.Call(ctx, "Reserve", good, 1)
	return fmt.Sprintf("sold %s %t", reply.Value, reply.Replayed), err
}

func describe(outcome string, err error) string {
	var (
		refused     *ranknode.RefusedError
		unavailable *ranknode.UnavailableError
		unknown     *ranknode.UnknownOutcomeError
	)
	switch {
	case errors.As(err, &refused):
		return fmt.Sprint("refused ", refused.Code)
	case errors.As(err, &unavailable):
		return fmt.Sprint("unavailable: ", err)
	case errors.As(err, &unknown):
		return fmt.Sprint("unknown ", unknown.RequestID, " because ", err)
	}
	return must(outcome, err)
}

func trade(client *ranknode.Client, good string, workers int) {
	var (
		isEnding atomic.Bool
		sold     atomic.Int64
		group    sync.WaitGroup
	)
	for worker := 0; worker < workers; worker++ {
		group.Add(1)
		go func(worker int) {
			defer group.Done()
			for order := 0; !isEnding.Load(); order++ {
				buyer := ranknode.ReserveOptions{UserID: fmt.Sprint(worker, "-", order)}
				sold.Add(must(client.Reserve(ctx, good, 1, buyer)))
			}
		}(worker)
	}
	must(io.ReadAll(os.Stdin))
	isEnding.Store(true)
	group.Wait()
	fmt.Println(sold.Load())
}

func tour(client *ranknode.Client) {
	player := must(client.SetPlayer(ctx, 76561198000000001, "玩家", ranknode.PlayerOptions{Online: ranknode.Ptr(false)}))
	fmt.Println(player.PlayerID, player.PlayerName, player.Online, must(client.GetPlayer(ctx, 404)) == nil)
	board := must(client.CreateBoard(ctx, "cup", ranknode.BoardOptions{
		Order:   ranknode.OrderAsc,
		Keep:    ranknode.Ptr[int64](0),
		EndsAt:  time.Date(2100, 1, 1, 8, 0, 0, 0, time.FixedZone("", 8*3600)),
		Rewards: []ranknode.Reward{{ToRank: 3, Amount: 50}},
	}))
	fmt.Println(board.Order, board.Keep, board.EndsAt.Unix(), board.Rewards[0].Amount)
	board = must(client.UpdateBoard(ctx, "cup", ranknode.BoardChanges{RemoveEndsAt: true}))
	entry := must(client.SubmitScore(ctx, "cup", "ann", -7, ranknode.ScoreOptions{Metadata: 0}))
	fmt.Println(board.EndsAt == nil, len(board.Rewards), entry.Score, string(entry.Metadata), entry.Subscore == nil)
	must(client.SetStock(ctx, "sword", 5))
	cart := must(client.HoldCart(ctx, "c1", []ranknode.CartItem{{GoodID: "sword", Quantity: 2}}))
	fmt.Println(cart.State, cart.Items[0].Quantity, len(must(client.GetRanks(ctx, "cup", nil)).Entries))
	sold, gain := ranknode.ReserveCall("sword", 1, ranknode.ReserveOptions{UserID: "ann"}), ranknode.GainExpCall(player.PlayerID, 150)
	must(0, client.Atomic(ctx, sold, gain, ranknode.AddStockCall("sword", 1)))
	failure := client.Atomic(ctx, gain, ranknode.ReserveCall("sword", 99))
	fmt.Println(sold.Value, gain.Value.Player.PlayerID, describe("", failure), must(ranknode.GetPlayerCall(player.PlayerID).Run(ctx, client)).Exp)
	must(client.Credit(ctx, "ann", "coins", 1<<53-1, ranknode.BalanceOptions{Reason: "top-up"}))
	envelope := must(client.SendEnvelope(ctx, "e", "ann", "coins", 90, 3, ranknode.SendEnvelopeOptions{Split: ranknode.SplitEqual}))
	balances := must(client.GetBalances(ctx, "ann", []string{"coins", "gems"}))
	fmt.Println(*envelope.Currency, balances["coins"], balances["gems"])
	if describe("", client.Atomic(ctx, ranknode.CancelCartCall("\xff"))) != "refused 3" {
		panic("an id that is not UTF-8 was sent in an Atomic")
	}
	_, err := client.SetPlayer(ctx, 1, strings.Repeat("x", 17<<20))
	fmt.Println(describe("", err))
	if _, err = client.Grab(ctx, "\xff", "e"); describe("", err) != "refused 3" {
		panic("an id that is not UTF-8 was sent")
	}
	closed := client.Feed("")
	if closed.Close(); closed.Next(ctx) {
		panic("a closed feed gave an event")
	}
	var pings sync.WaitGroup
	for ping := 0; ping < 20_000; ping++ {
		pings.Add(1)
		go func() {
			defer pings.Done()
			must(client.Ping(ctx))
		}()
	}
	pings.Wait()
}

func abandon(count int) {
	for ; count > 0; count-- {
		must(must(connect()).GetLevelCurve(ctx))
	}
	runtime.GC()
	must(io.ReadAll(os.Stdin))
	fmt.Println(0)
}

func follow(client *ranknode.Client, count int, cursor []string) {
	feed := client.Feed(strings.Join(cursor, ""))
	defer feed.Close()
	for ; count > 0 && feed.Next(ctx); count-- {
		fmt.Println(feed.Event().Amount)
	}
	fmt.Println(must(feed.Cursor(), feed.Err()))
}

func main() {
	task, words := os.Args[1], os.Args[2:]
	if task == "reserve" {
		fmt.Println(describe(reserve(words[0], words[1:])))
		return
	}
	client := must(connect())
	defer client.Close()
	switch task {
	case "trade":
		trade(client, words[0], must(strconv.Atoi(words[1])))
	case "abandon":
		abandon(must(strconv.Atoi(words[0])))
	case "tour":
		tour(client)
	case "follow":
		follow(client, must(strconv.Atoi(words[0])), words[1:])
	}
}
