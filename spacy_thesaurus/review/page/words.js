// Every word of the page, as [Japanese, English]. {0} and {1} are filled in.
const WORDS = {
  title: ["用語レビュー", "Term review"],
  otherLanguage: ["English", "日本語"],
  keys: ["キー操作", "Keys"],
  tally: ["表示対象 {0} 件 ・ 判定済み {1} 件", "{0} in this view · {1} decided"],
  working: [" ・ 提案を計算中 {0}", " · proposing {0}"],
  searchQueue: ["用語を検索  /", "Search terms  /"],
  status: ["状態", "Status"],
  allBranches: ["すべての分類", "All branches"],
  chooseBranch: ["分類で絞り込む", "Filter by branch"],
  term: ["用語", "Term"],
  documents: ["文書数", "Notes"],
  proposal: ["提案", "Proposal"],
  probability: ["確率", "Prob."],
  inDocuments: ["{0} 文書", "Notes: {0}"],
  empty: ["該当する用語はありません。", "No term matches."],
  nothingLearned: [
    "このモデルはまだ文書を学習していません。先に spacy-thesaurus learn を実行してください。",
    "This model has learned no notes yet. Run spacy-thesaurus learn first.",
  ],

  open: ["未判定", "To review"],
  placed: ["有力候補あり", "Placed"],
  unsure: ["要確認", "Unsure"],
  abbreviation: ["略語", "Abbrev."],
  outside: ["対象外の見込み", "Likely outside"],
  listed: ["同梱リストの略語", "Listed abbreviation"],
  modified: ["修飾語つき", "Modified"],
  lapsed: ["差し戻し", "Returned"],
  accepted: ["採用済み", "Accepted"],
  rejected: ["却下済み", "Rejected"],
  known: ["登録済み", "Known"],

  nodes: ["配置先の候補", "Nodes"],
  expansions: ["展開形の候補", "Expansions"],
  noCandidates: ["候補はありません。", "No candidate."],
  waiting: ["候補を計算しています…", "Working out the candidates…"],
  broader: ["上位の分類（下位を含む確率）", "broader node, with all below it"],
  examples: ["用例", "Examples"],
  noExamples: ["指定された文書には見つかりません。", "Not found in the named notes."],
  noNotes: ["起動時に文書ファイルを指定すると、用例が表示されます。", "Name note files at launch to see examples."],
  contexts: ["根拠となる文脈", "Evidence from contexts"],
  contextHint: ["{0} 回、対数オッズ {1}", "{0} times, log odds {1}"],
  neighbours: ["近い登録語", "Nearest known terms"],
  noEvidence: ["なし", "None"],
  readAs: ["「{0}」と読んで配置しています。", "Placed by reading it as {0}."],
  outsideNote: ["このシソーラスの対象外である確率は {0} です。", "It is outside this thesaurus with probability {0}."],
  lapsedNote: [
    "{0} の判定先「{1}」が現在のシソーラスにないため、差し戻されました。",
    "It came back because the thesaurus no longer has {1}, which {0} chose.",
  ],
  notAbbreviationNote: ["略語ではないと判定済みです。", "It was marked as no abbreviation."],
  generated: ["自動生成", "generated"],
  defined: ["文書中の定義", "defined in notes"],
  list: ["略語リスト", "from a list"],

  accept: ["採用", "Accept"],
  chooseNode: ["別のノード", "Other node"],
  newNode: ["新規ノード", "New node"],
  synonym: ["同義語", "Synonym"],
  boundary: ["範囲修正", "Boundary"],
  expand: ["展開形", "Expansion"],
  notAbbreviation: ["略語ではない", "Not abbrev."],
  reject: ["却下", "Reject"],
  reopen: ["この判定を取り消す", "Undo this decision"],
  undo: ["元に戻す", "Undo"],
  bulk: ["まとめて採用", "Accept confident"],
  move: ["前後の用語へ", "Next or previous term"],
  acceptNth: ["その番号の候補を採用", "Accept that candidate"],
  search: ["検索", "Search"],
  imeHint: ["1 文字のキーは、入力欄の外で使えます。", "Single keys work outside the text boxes."],

  did_accept: ["採用 → {0}", "Accepted → {0}"],
  did_synonym: ["「{0}」の同義語", "Synonym of {0}"],
  did_boundary: ["「{0}」に修正", "Corrected to {0}"],
  did_expand: ["展開 → {0}", "Expands to {0}"],
  did_reject: ["却下", "Rejected"],
  didMany: ["{0} 件を採用しました", "Accepted {0} terms"],
  undone: ["取り消しました：{0}", "Undone: {0}"],
  failed: ["実行できませんでした：{0}", "That did not work: {0}"],
  offline: ["サーバーに接続できません。起動し直して、新しい URL を開いてください。", "The server is gone. Start it again and open its new URL."],

  nodeFor: ["「{0}」の配置先", "A node for {0}"],
  parentFor: ["「{0}」を入れる新規ノードの親", "The parent of a new node for {0}"],
  topLevel: ["最上位に作る", "At the top level"],
  labelUnder: ["「{0}」の下に作るノードの名前", "The label of the new node under {0}"],
  labelAtTop: ["最上位に作るノードの名前", "The label of the new top-level node"],
  searchNodes: ["ノード名・ID・登録語で検索", "Search labels, ids and terms"],
  treeHint: ["↑↓ 移動　→← 開閉　Enter 決定", "↑↓ move   →← open, close   Enter choose"],
  listHint: ["↑↓ 移動　Enter 決定", "↑↓ move   Enter choose"],
  moreNodes: ["ほか {0} 件は検索してください", "Search for the other {0}"],
  synonymFor: ["「{0}」と同じ意味の登録語", "The known term that means the same as {0}"],
  searchTerms: ["登録語を検索", "Search known terms"],
  boundaryFor: ["「{0}」の正しい範囲", "The right extent of {0}"],
  boundaryHint: ["余分な文字を消すか、前後の文字を足してください。", "Trim it, or add the characters next to it."],
  boundaryWrong: ["元の用語の一部か、それを延ばした語にしてください。", "It must be a part of the term, or extend it."],
  expansionFor: ["「{0}」の展開形", "The expansion of {0}"],
  expansionHint: ["意味が複数あれば | で区切ります。", "Separate several senses with |."],
  atLeast: ["確率の下限", "Least probability"],
  bulkHint: ["表示対象のうち {0} 件（該当 {1} 件）。誤りはチェックを外してください。", "{0} of {1} in this view. Untick any that are wrong."],
  acceptCount: ["{0} 件を採用", "Accept {0}"],
  ok: ["決定", "OK"],
  cancel: ["閉じる", "Close"],
};

export let language = localStorage.getItem("language") ?? (navigator.language.startsWith("ja") ? "ja" : "en");

export function switchLanguage() {
  language = language === "ja" ? "en" : "ja";
  localStorage.setItem("language", language);
}

export function word(name, ...values) {
  const text = WORDS[name]?.[language === "ja" ? 0 : 1] ?? name;
  return text.replace(/\{(\d)\}/g, (_, n) => values[n].toLocaleString(language));
}

export const labelOf = (node) => (language === "en" && node.label_en) || node.label;

// Rounded down, so that nothing short of certainty reads as 100%.
export const percent = (probability) => `${Math.floor(probability * 100 + 1e-9)}%`;
