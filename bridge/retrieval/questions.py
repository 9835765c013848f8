"""Tells which sentences of a message ask for something. Those decide how much is recalled."""

import re

from bridge.storage.terms import searchable

_SENTENCE = re.compile(r".+?(?:[.!?]+(?= |$)|[。!?؟।]+|$)", re.MULTILINE)
# Players often leave out the question mark, so the shipped languages also have their question words here.
_ASKS = re.compile(
    r"""[?؟¿]
    | (?:^|,)\W*(?:(?:and|but|so|ok|okay|hey|wait|btw|please)\W+)*
      (?:(?:what|who|where|when|how)s?(?!\ an?\b)|why|which|whose|did|does|do\ (?:i|you|we)
      |(?:am|was|have)\ i|tell|describe|explain)\b
    | 吗|呢|什么|什麼|啥|哪|谁|誰|几|幾|多少|多大|多久|怎么|怎麼|是不是|(\w)[不没]\1|讲讲|告诉我
    | 何|どこ|どれ|どの|どう|どんな|いつ(?!も)|だれ|なに|なぜ|いくら|教えて|[すた]か\W*$
    | 뭐|뭘|무엇|무슨|어디|언제|누구|누가|어떻|어떤|얼마|몇|왜|알려
    | क्या|कहाँ|कहां|कौन|कब|कितन|कैस|क्यों|किस|बता
    """,
    re.VERBOSE,
)
_ASKS_TO_REMEMBER = re.compile(
    r"""\b(?:(?:you|u)\ (?:still\ )?(?:remember|recall)|(?:you|please)\ remind\ me|forgot|forgotten
          |did\ (?:i|we)|(?:can'?t|don'?t)\ remember)\b
    | (?:^|,)\W*(?:remember|remind\ me)\b
    | 记得|記得|来着|忘了|说过|說過 | 覚え|忘れ|っけ | 기억|잊어|더라 | याद|भूल
    """,
    re.VERBOSE,
)


def questions_in(text: str) -> str:
    """Returns the sentences that ask something. A request to remember makes the whole message count."""
    sentences = [sentence.strip() for sentence in _SENTENCE.findall(searchable(text).replace("’", "'"))]
    if any(map(_ASKS_TO_REMEMBER.search, sentences)):
        return text
    return "\n".join(filter(_ASKS.search, sentences))
