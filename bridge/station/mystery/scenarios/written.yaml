# With no model, the story is played by its buttons.

name: "The Keeper: every clue, and no mistake"
contact: crew
steps:
  - choose: What happened?
  - choose: All this for a lemon?
  - choose: Kit, a word
  - choose: Did you check it in?
    expect: {lines: [3.0 kilos]}
  - choose: Could your scale be wrong?
  - choose: Bo, a word
  - choose: Is that basil
  - choose: Why is it wet?
  - choose: Ivy, a word
  - choose: Tell me about Pip.
    expect: {lines: [Two kilos]}
  - choose: We will find it.
    expect: {facts: {hour: 5}}
  - choose: show me that case
  - choose: sealed it again
  - choose: Put it on the scale
    expect:
      lines: [Three kilos, Who took the tree]
      not_lines: [Nobody asked, for the record, logged the evidence, has anyone asked]
      choices: [Bo, Ivy, Kit]
      facts: {hour: 6}
  - choose: Ivy
    expect:
      choices: [let it die, saving its life, collector, discovery]
  - choose: saving its life
  - choose: three kilos
  - choose: It needs a keeper.
    expect:
      lines: [slice of the tart is yours]
      ending: keeper
      facts: {case: solved}

---
name: "By the Book: an apology costs an hour, and the tree is sent down"
contact: crew
steps:
  - choose: What happened?
  - choose: I won't let you down.
  - choose: Bo, a word
  - choose: Those are your footprints.
    expect: {not_lines: in the bin}
  - choose: I owe you an apology
  - choose: I was rude.
    expect: {lines: [in the bin]}
  - choose: Who else has seen this?
    expect: {facts: {hour: 4}}
  - choose: Wait for dawn.
    expect:
      lines: [Two kilos, 3.0 kilos, cannot be closed twice]  # what was not asked is volunteered
  - choose: Ivy
  - choose: saving its life
  - choose: mended the seal
    expect: {lines: [your one mistake]}
  - choose: three kilos
  - choose: I'll send it down.
    expect:
      ending: by_the_book
      facts: {case: closed}

---
name: "Cold Case: two wrong names"
contact: crew
steps:
  - choose: What happened?
  - choose: I won't let you down.
  - choose: Bo, a word
  - choose: put in a word
  - choose: Wait for dawn.
  - choose: Bo
    expect:
      lines: [Bo has blocked you]
      choices: [Ivy, Kit]
  - choose: Kit
    expect: {ending: cold_case}

---
name: 用中文破案，冤枉了一个人
contact: crew
locale: zh-CN
steps:
  - choose: 出什么事了
  - choose: 包在我身上
  - choose: Ivy，私下
  - choose: 研究所
  - choose: 谁会想偷它
  - choose: 等天亮
  - choose: Kit
    expect: {lines: [拉黑]}
  - choose: Ivy
  - choose: 救它的命
  - choose: 三公斤
  - choose: 专人照看
    expect:
      lines: [不是为某位侦探, 守树人]
      ending: keeper
