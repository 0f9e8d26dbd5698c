"""The closed word classes of clinical writing. They are model-written, and hold no thesaurus terms.

Changing one changes contributions, so raise `analyser.RULES` with it.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What follows a term inside a noun run, and is not part of it.

#: Verbal nouns for what is done with a term. Trimmed wherever they end a run.
ACTS = _words("""
    投与 投薬 内服 服用 処方 使用 施行 実施 開始 再開 継続 続行 終了 中止 休薬 追加 増量 減量 変更 併用
    導入 貼付 塗布 静注 筋注 皮下注 装着 着用 確認 報告 依頼 検討 希望 指示 参照 励行 加療 精査 フォロー
    聴取 訴え 自覚 出現 指摘 判明 検出 持参 立案 罹患
""")
#: Words that say how a term stands. Trimmed only as a predicate: `浮腫著明。` but not `疼痛軽減を図る`.
STATES = _words("""
    著明 著名 顕著 良好 清明 明瞭 不明瞭 不明 可 可能 不可 不要 必要 安定 正常 不変 著変 軽度 中等度
    高度 重度 軽微 少量 中等量 多量 多数 頻回 自立 クリア スムーズ 穏やか 平静 迅速 規則的 普通 十分
    不十分 陰性 陽性 持続 残存 改善 軽減 軽快 向上 維持 キープ 発症 発生 合併 受診 留置 挿入 相談
    要請 準備 観察 注意 変化 問題
""")
#: Verbal nouns of any writing, which are no terms where they are the predicate.
PLAIN_VERBS = ACTS | _words("""
    説明 対応 理解 判断 記載 記入 連絡 経過 注意 相談 提案 考慮 予定 利用 存在 表示 提示 選択 発生 変化
    維持 持続 改善 軽減 軽快 安定 経験 診断 否定 示唆 判定 決定 作成 提供 調整 発言 到着 心配 安心 了承
    同意 納得 関与 必要 確保 評価 推定 予想 予測 期待 用意 準備 紹介 実行 共有 把握 考察 検出 観察 発症
    合併 願い 伝え
""")
TIMES = _words(
    "後 前 中 時 際 直後 直前 前後 以降 以後 以前 以来 当時 当日 翌日 予定 目的 済 済み 術後 術前 術中"
)
DOUBTS = _words("疑い 疑 疑診 うたがい 可能性 s/o S/O r/o R/O susp")
FILLERS = _words(
    "等 ら たち 達 程度 以外 以上 以下 ごと 毎 おき とも 共 自体 自身 通り "
    "気味 ぎみ がち 上 下 同様 近傍 付近"
)
DOSAGE_FORMS = _words("""
    錠 OD 配合 配合錠 徐放 徐放錠 カプセル 注 注射液 散 顆粒 細粒 シロップ ドライシロップ 坐剤 坐薬 座薬
    軟膏 点眼液 外用液 内用液 内服液
""")
#: These also end the names of things, so the shorter cut counts only where the thesaurus lists it.
DOSAGE_FORMS_OR_THINGS = _words("テープ クリーム ローション ゲル ゼリー パッチ パップ 液 点眼 点滴 吸入 注射")

# What comes before a term.

DEGREES = _words("軽度 中等度 著明 少量 多量 若干 多少 一部")
EMPTY_PREFIXES = _words("お ご 御 各 約 同 当 上記")
#: Where Sudachi reads one of these as a noun, it ends the phrase before: `CT上|肺炎`, `以下|BPH`.
PHRASE_ENDS = _words("際 上 他 結果 とも 共 以下 等 毎 当院 当科 上記")
#: Nouns that Sudachi allows as adverbs, but that are ordinary parts of terms.
NOT_TIMES = _words(
    "時間 結果 日常 前期 後期 中期 早期 末期 初期 長期 短期 絶対 イライラ いらいら 前後 期間 生涯 周囲"
)
MORE_TIMES = _words(
    "朝 昼 夕 夜 晩 今 夜間 日中 術前 術中 術後 食前 食後 食間 眠前 適宜 入院中 実施中 施行後 先々週"
)

# Nouns that are no terms.

FORMAL_NOUNS = _words(
    "こと 事 もの ため 為 ところ とき まま ほか 場合 うち よう はず わけ 旨 あと ほう つもり とおり"
)
NOT_ALONE = (
    TIMES
    | FILLERS
    | _words("""
    内 外 間 分 日 年 月 方 他 点 気 度 回 台 目 先 所 物 的 性 化 用 様 さ 側 式 型 感 量 部 今 次 別
    例 際 約 未 当院 当科 上記 有無 徐々 特記 せい 一緒 半年 一昨日
""")
)

# Cues of assertion, as Sudachi's normalised forms.

#: Predicates that say that their argument is there. Negated, they say that it is not.
OBSERVING = _words("""
    有る 認める 見る 見られる 見える 見受ける 見当たる 伴う 訴える 感じる 呈する 来す 生じる 起こる
    起こす 起きる 出る 現れる 示す 有する 聞く 聞こえる 触れる 触知 聴取 自覚 訴え 出現 発症 発生 合併
    指摘 検出 確認 観察 存在 残存 同定 描出 使用 投与 内服 服用 施行 実施 処方 併用 行う 至る 明らか
    はっきり 目立つ
""")
#: Predicates that say that their argument is not there.
DENYING = _words("無い 陰性 消失 消える 無くなる 除外")
#: Negated (`否定できない`), these leave doubt.
RULING_OUT = _words("否定 除外")
SUSPECTING = _words("疑う 疑わしい 示唆 懸念 鑑別") | DOUBTS
#: In `AのB`, what is said of these holds for A: `痛みの訴えなし`.
TRANSPARENT = _words("""
    訴え 所見 徴候 兆候 症状 様子 出現 発生 発症 合併 既往 既往歴 自覚 存在 指摘 使用 内服 投与
    エピソード 像 サイン
""")

# Names.

HONORIFICS = _words("様 さま さん 氏 君 くん ちゃん 殿 先生")
TITLES = _words("Dr DR dr Ns NS ns 医師 看護師 師長 主任 部長 教授 薬剤師 技師 助産師 ナース PT OT ST MSW")
ROLES = _words("""
    患者 娘 息子 奥 旦那 主人 家族 母 父 姉 兄 妹 弟 孫 嫁 婆 爺 子 赤 客 皆 医者 看護師 看護婦 薬剤師
    助産師 ヘルパー 利用者 者 本人 妊婦 褥婦 ケアマネ 長男 長女 次男 次女 夫 妻 親 師長 担当 主治医
    栄養士
""")
#: After these, a name is an eponym: `長谷川式`, `Wilson病`.
EPONYM_HEADS = _words("""
    病 氏病 症 症候群 法 変法 式 型 位 体位 反射 反応 徴候 兆候 現象 分類 基準 手術 術 試験 テスト
    スケール スコア 指数 腱 管 小体 細胞 脳症 失語 裂 孔 窩 腺 野 筋 線 熱 動脈炎 肉腫 腫瘍 リンパ腫
    骨折 潰瘍 結節 転移 呼吸 発作 染色 食道 憩室 麻痺 カテーテル チューブ ドレーン 鉗子 液 圧痛 点 症状
    甲状腺炎 術式
    静脈 動脈 神経 炎 菌 部 湯 丸 散 酸
""")
#: Clinical words that Sudachi takes for personal names.
NOT_NAMES = _words("""
    独歩 保清 中湯 洞 創 眠 徐 触 努 膨 紅 潮 仰 拡 粘 鮮 有 要 内 本 黄 清 正期 耳垂 大網 小網 掛布 知可
    麻下 左内 右内 左枝 右枝 葉内 安静 良眠 浅眠 清明 整 悪心 真皮 乳房 パーキンソン アルツハイマー
    バセドウ メニエール クローン シェーグレン レイノー アキレス ファーラー ネラトン ナート ドップラー
    ドプラ ハルン フォーレ フォーリー バルーン ゲーベン コール ベット ホルター ギャッジ ギャッチ ケリー
    ペアン
""")
#: After `・`, these continue a product's name.
PRODUCT_ENDINGS = _words("リキッド ゼリー クリーム テープ パウダー スプレー ソフト プラス")
