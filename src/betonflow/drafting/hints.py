"""What headers usually mean. Every pattern is matched against `words(header)`."""

import re
import unicodedata

from betonflow.mix.roles import Role


def words(name: str) -> str:
    """Lower-case words without accents: 'FlyAsh_2' gives 'fly ash 2', and "f'c" gives 'fc'."""
    # 'Sand 0/2' is a grading, not a ratio.
    name = re.sub(r"(?<=\d)\s*(/|to)\s*(?=\d)", " ", name)
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID)", " ", name)
    text = re.sub("['’′`´\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.replace("´", "")))
    return " ".join(re.findall(r"[^\W\d_]+|\d+|[/#%+]", text.casefold()))


def _any(pattern: str) -> re.Pattern[str]:
    """Matches any of the alternatives, as whole words."""
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


def _all(pattern: str) -> re.Pattern[str]:
    """Matches a header that is one of the alternatives and nothing else."""
    return re.compile(rf"^(?:{pattern})$")


_TAG = "id|no|nr|n|num|number|#|code|name|label|designation|notation|ref|reference"
SOURCE = _all(
    r"((data|literature|original|first) )?(refs?|references?|referenz|referencias?|literature?|"
    r"sources?|study|studies|papers?|articles?|authors?|citation|publication|doi|lab|laboratory|"
    rf"researchers?|investigators?|quelle|fuente|fonte|autor|auteur|文献|来源)"
    rf"( (s|{_TAG}|and|/|year|"
    r"title|source|study|paper))*"
)
CITATION = re.compile(r"\bet al\b|[^\W\d]\W+\(?(19|20)\d\d[a-z]?\)|doi\.org|^\[\d+\]$")
GROUP = _all(
    r"(concrete )?(mix|mixes|mixture|batch|recipe|series|group|mischung|rezeptur|mezcla|melange|"
    rf"traco|formulation)( design)?( ({_TAG}))?|({_TAG}) (of )?(mix|mixture)|mixid"
)
IDENTIFIER = _all(
    r"((specimen|sample|test|cube|cylinder|core|beam|row|serial|sr|sl|s|record|entry|data|lab|item|"
    rf"run|case|exp|experiment|lfd) (/ )?)?({_TAG}|index)(?<!^n)|.* id|"
    r"unnamed \d+|row|serial|sn|序号|编号"
)
SPECIMEN = _all(r"(specimen|sample|test|probe|run|trial|replicate|rep|cube|case)s?")
REMARK = _any(r"notes?|remarks?|comments?|observations?|bemerkung(en)?|observaciones")
DATE = _any(r"date|datum|fecha|timestamp|日期|^(publication )?year$|(cast|tested) on")

CASTING = _any(r"cast\w*|mix\w*|pour\w*|made|sampl\w+|produc\w+|batch\w*|herstell\w+|^date$")
TESTING = _any(r"test\w*|crush\w*|break\w*|broken|pruf\w+|^date$")

# The likeliest first.
AGE = (
    _any(r"ages?|alter|prufalter|betonalter|edad|idade|eta|wiek|yas|возраст|\S*龄期|材齢"),
    _any(
        r"(curing|cure|test|testing) (time|period|duration|days?)|"
        r"(days?|time) (of )?(curing|cured)"
    ),
    _all(r"time|days?( s)?|(no|number) of days|duration|period|tage|dias|jours|zeit|tiempo"),
)
NOT_AGE = _any(r"setting|mixing|flow|funnel|transit|travel|steam|heat|oven|vebe|exposure|delay")

RATIO = _any(
    r"/|ratio|to|per|fraction|wc|wb|wcm|w (c|b|cm)|wcr|wbr|water (cement|binder)|\S*胶比|\S*灰比"
)
WATER_RATIO = _any(r"(w|water) (/ |to )?(c|b|cm|cement|binder|cementitious)|wc|wb|wcm|w / z")
TOTAL = _any(r"total|sum|binders?|cementitious|powder content|paste|area|volume|%|replacement")
PROPERTY = _any(
    r"size|type|kind|strength|modulus|absorption|density|gravity|sg|fineness|blaine|class|grade|"
    r"temp|temperature|diameter|dia|length|aspect|source|brand|max|maximum|dmax|moisture|surface|"
    r"cost|price|index|shape|curing|cured|depth|penetration|ph|molarity|demand|crushing|"
    r"concentration"
)
BINDER = _all(r"(total )?(binders?|cementitious( materials?)?)( content)?")
# The first that matches counts: 'water reducer' is not water, and 'slag cement' is slag.
ROLES: tuple[tuple[Role, re.Pattern[str]], ...] = (
    (
        "superplasticizer",
        _any(
            r"super ?plast\w*|plastici[sz]ers?|sp|[hm]rwra?|wra|pce|water reduc\w+|"
            r"flie\w+mittel|\S*减水剂"
        ),
    ),
    (
        "fine_aggregate",
        _any(r"fine ?agg\w*|f ?agg|fines?|sand|[rn]fa|sable|arena|areia|agregado fino|砂|细骨料"),
    ),
    (
        "coarse_aggregate",
        _any(
            r"coarse( ?agg\w*)?|c ?agg|[rn]?ca|gravel|(crushed )?stone$|kies|splitt|"
            r"grava|gravier|brita|石子?|粗骨料"
        ),
    ),
    ("slag", _any(r"slag|gg?bf?s|bfs|blast furnace|huttensand|escoria|laitier|矿渣|矿粉")),
    ("fly_ash", _any(r"fly ?ash|pfa|flugasche|cenizas?|cendres?|cinza volante|粉煤灰")),
    ("silica_fume", _any(r"silica ?fume|micro ?silica|sf|silikastaub|(fumee|humo) de silice|硅灰")),
    (
        "other_binder",
        _any(r"metakaolin|mk|rha|ash|pozzolan\w*|calcined clay|nano ?silica|zeolite|scms?"),
    ),
    ("cement", _any(r"cement|opc|ppc|pc|cem|zement|cemento|ciment|cimento|水泥|цемент")),
    ("water", _any(r"(sea)?water|wasser|agua|eau|acqua|woda|水|вода")),
    (
        "other_ingredient",
        _any(
            r"fib(re|er)s?|filler|limestone|powder|admixtures?|vma|aea?|air entrain\w+|"
            r"retarder|accelerator|rubber|aggregates?|replacement|substitution|^vf$"
        ),
    ),
)
SHARE = _any(r"%|replacement|substitution|^vf$")
EXTRA = _any(r"extra|added|additional")
INITIALS: dict[str, Role] = {"c": "cement", "w": "water", "g": "coarse_aggregate"}
# Initials that stand for a binder or for sand: the amounts tell which.
BINDER_OR_SAND: dict[str, Role] = {"fa": "fly_ash", "s": "slag"}
FROM_THE_MIX = _any(r"gwp|embodied|emissions?|footprint|cost|price|e?co 2( eq?)?$")

MEASURED = _any(
    r"density|dichte|rohdichte|densidad|unit weight|^(specimen |cube )?(weight|mass)$|upv|vp|pulse|"
    r"velocity|ultrasonic|rebound|schmidt|rn|slump|flow|spread|air content|^air$|porosity|"
    r"absorption|resistivity|maturity|^(specimen |core )?(height|width|width / diameter)$"
)
MATERIAL = _any(
    r"cement|aggregates?|agg|sand|[rn]?ca|fib(re|er)s?|steel|bars?|rebar|frp|substrate|nsc|parent|"
    r"rock|yield"
)
# What describes a mix without being an amount.
OF_THE_MIX = _any(
    rf"{MATERIAL.pattern}|molarity|concentration|binder|scm|ash|slag|admixture|activator|source"
)
CODED = _any(
    r"type|kind|treatment|method|class|category|source|condition|curing|regime|shape|surface|code|"
    r"mode|brand|supplier|^(nsc|uhpc) (st|mc|mo|cp)$"
)
TEMPERATURE = _any(r"temp\w*")

STRENGTH = _any(
    r"strengths?|\w*festigkeit|resistencia|resistenza|^resistance|compressive|\S*强度|прочность|"
    r"f ?c(u|m|k|yl|ube|ore)?|u?cs|cc?s|rc|f ?(ct|t|r|sp|ctm)|sts|mor|bs|σ\w*|τ\w*|sigma|tau"
)
# A strength that is none of these is compressive.
KINDS = {
    "bond": _any(r"bond|bs|pull ?(out|off)|adhesion|τ\w*|tau|shear"),
    "flexural": _any(r"flexur\w+|bending|rupture|mor|f ?[rf]|rf|biege\w+"),
    "tensile": _any(r"tensile|split\w*|f ?(ct|t|sp|ctm)|sts|\w*zugfestigkeit"),
    "modulus": _any(r"(?<!fineness )modulus|moe|ec"),
}
SPECIFIED = _any(r"design|target|specified|nominal|required|grade|class|characteristic|f ?ck")
AFTER_THE_TEST = _any(
    r"std|sd|stdev|st dev|deviation|cov|cv|variance|variation|error|failure|fracture|predicted|"
    r"prediction|residual|slip|(peak|max|maximum|ultimate|breaking|crushing) (load|force|strain|"
    r"stress)|^(load|force|p ?max|f ?max|pu)$|bruchlast|(#|no|number|n) (of )?(\w+ )?(measurements|"
    r"tests|specimens|samples|replicates|readings)|pass / fail|^range$|^s ?(u|max)$|"
    r"deflection|strength (gain|loss|increase|reduction|retention)|"
    r"(relative|normali[sz]ed) strength|"
    r"^(cube|cyl|cylinder|specimen|sample|test|rep|replicate|result|reading|trial) (# )?\d$"
)
AT_AN_AGE = _all(
    r"([frd] |day |at )?(7|14|21|28|56|60|90|91|180|365)( d| days?)?|[123] (d|days?)|day [123]"
)
VERDICT = _any(r"class|grade|category|result|status|pass\w*|ok|conform\w*|accept\w*|strength")
# What tells one reading of a quantity from another.
QUALIFIER = _any(r"\d+|mean|avg|average|median|min|max|at|d|days?|log|ln|exp|test|measured|[abc]$")
NOT_STRENGTH = _any(
    r"slump|flow|shrinkage|creep|permeability|chloride|rcpt|diffusion|porosity|absorption|"
    r"sorptivity|carbonation|depth|loss|change|gwp|cost"
)
