// A store in the middle of a live event, and an address of each view on it.

const NAMES = [
  "Ash",
  "Birch",
  "Cedar",
  "玩家四",
  "Elm",
  "Fir",
  "Ginkgo",
  "Hazel",
  "Ivy",
  "Juniper",
  "Kapok",
  "Larch",
];

const DAY_MS = 86_400_000;

export const ADDRESSES = [
  ...[
    "",
    "boards",
    "boards/weekly-arena",
    "boards/winter-league?member=1003",
    "boards/autumn-cup",
    "boards/lv",
    "level-curve",
  ],
  ...["stock", "stock/dragon-sword", "stock/dragon-sword/order-1003", "carts/cart-7"],
  ...["envelopes", "envelopes/new-year", "users", "users/1003", "ledger", "admin-log"],
  ...["methods", "methods/HoldCart", "boards/missing", "nowhere"],
];

export async function fillWithAnEvent({ call, drained }) {
  const rewards = [
    { to_rank: 1, amount: 500 },
    { to_rank: 3, amount: 100 },
  ];
  await call("CreateBoard", {
    board: "weekly-arena",
    period: "weekly",
    timezone: "Asia/Shanghai",
    rewards,
  });
  const ends_at = new Date(Math.ceil(Date.now() / DAY_MS + 9) * DAY_MS);
  await call("CreateBoard", {
    board: "winter-league",
    operator: "sum",
    group_size: 6,
    subscore: "asc",
    ends_at,
  });
  await call("CreateBoard", { board: "autumn-cup", order: "asc", rewards });
  await call("SetLevelCurve", { steps: [100, 150, 250, 400, 650, 1_000, 1_600] });
  await call("SetStock", { good_id: "dragon-sword", total: 50_000, closes_at: ends_at });
  await call("SetStock", { good_id: "oak-shield", total: 20, per_user_limit: 2 });
  await call("SetStock", { good_id: "spring-pass", total: 1_000, opens_at: ends_at });
  await call("CreateEnvelope", {
    envelope_id: "new-year",
    amount: 88_800,
    count: 8,
    sender_id: 1001,
    metadata: { greeting: "新年快乐" },
  });
  await call("Credit", { user_id: 1003, currency: "coins", amount: 12_000, reason: "top-up" });
  await call("Credit", { user_id: 1003, currency: "gems", amount: 40 });
  await call("CreateEnvelope", { envelope_id: "guild-gift", amount: 250_000, count: 100 });
  for (const [index, player_name] of NAMES.entries()) {
    const [id, score] = [1001 + index, 1_000 + ((index * 7_919) % 9_000)];
    await call("SetPlayer", { player_id: id, player_name });
    await call("AddPlayerExp", { player_id: id, exp: Math.floor(score / 3) });
    await call("SubmitScore", {
      board: "weekly-arena",
      member: id,
      score,
      metadata: { name: player_name },
    });
    await call("SubmitScore", { board: "winter-league", member: id, score, subscore: index });
    await call("SubmitScore", { board: "autumn-cup", member: id, score: Math.abs(index - 2) });
    await call("Grab", { user_id: id, envelope_id: "new-year" });
    await call("Reserve", {
      good_id: "dragon-sword",
      quantity: 2,
      user_id: id,
      order_id: `order-${id}`,
    });
    await call("Reserve", { good_id: "oak-shield", quantity: 1, user_id: id });
  }
  const items = ["dragon-sword", "oak-shield"].map((good_id) => ({ good_id, quantity: 1 }));
  await call("HoldCart", { cart_id: "cart-7", items, user_id: 1003 });
  await call("FinalizeBoard", { board: "autumn-cup" });
  await call("ClaimReward", { board: "autumn-cup", member: 1003 });
  await call("BanMember", { board: "weekly-arena", member: 1012, banned: true });
  await drained();
}
