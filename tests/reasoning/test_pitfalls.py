"""Documents on which a confident answer would be easy to get wrong."""

import pytest

import tercet

SEGMENTS = "Segment,Revenue ($m)\nCloud,1700\nHardware,1400\nServices,900\nTotal revenue,4000\n"
DISTRICTS = (
    "地区,生产总值（亿元）,增速（%）\n全市,3256,5.8\n东城区,1200,6.1\n西城区,980,4.2\n南山县,676,7.3\n北川县,400,1.2\n"
)
ROUTES = "Route,Trips\nNorth,120\nSouth,240\nEast,\nWest,45\n"
PRICES = "Prices fell 3.9% year on year and 0.1% month on month."
KESSAN = "# 2023年の決算\n\n売上高は2022年に比べ、86億円減少して1670億円になりました。"
REVIEW = "# Annual Report 2023\n\n"
BULLETIN = "# 2023年国民经济和社会发展统计公报\n\n"
FILING = "<p>(In thousands)</p><table><tr><td></td><td colspan=3>2023</td></tr>{}</table>"

CASES = [
    (REVIEW + "Exports were $9 million, up 6.0% on the previous year.", "How much did exports grow in 2023?", "6.0%"),
    ("Site,n,%\nLibrary,48,30.2\nGym,20,12.6\nOffice,91,57.2\n", "How many thefts happened in the gym?", "20"),
    ("Year,Q1,Q2,Q3,Q4,Total\n2022,5,6,7,8,26\n2023,9,4,,,13\n", "What was the value in Q4 2023?", None),
    (
        "Yields rose.\n\nROA = return on assets\n\nROE = return on equity = ROA × leverage",
        "What is ROA short for?",
        "return on assets",
    ),
    ("<center>夜间停车</center><center>每次收费5元</center><center>欢迎光临</center>", "夜间停车每次收费多少？", "5元"),
    (ROUTES, "What were the trips of East?", None),
    (ROUTES, "How many trips did the East route have?", None),
    (ROUTES, "How many trips did the West route have?", "45 Trips"),
    ("Route,2022,2023\nNorth,120,130\nEast,88,n/a\nWest,45,50\n", "What was the value for East in 2023?", None),
    (REVIEW + PRICES, "What was the change in prices?", "-3.9%"),
    (REVIEW + PRICES, "What was the month-on-month change in prices?", "-0.1%"),
    (KESSAN, "2023年の売上高はどれくらい減少しましたか？", "86億円"),
    (KESSAN, "売上高はいくらでしたか？", "1670億円"),
    ("ปี,รายได้ (พันบาท)\n2021,120\n2022,340\n2023,560\n", "รายได้เกิน 300 พันบาทกี่ปี?", "2"),
    (REVIEW + "Exports fell 3% to $910 million.", "What were exports?", "$910 million"),
    (REVIEW + "Operating margin rose from 12.1% to 14.3%.", "What was the operating margin in 2023?", "14.3%"),
    (REVIEW + "Operating margin rose from 12.1% to 14.3%.", "What was the operating margin in 2022?", "12.1%"),
    (REVIEW + "Capital expenditure was $310m and debt stood at £1.2bn.", "What was capital expenditure?", "$310 m"),
    (REVIEW + "The policy rate rose 25 basis points to 5.25%.", "What was the policy rate?", "5.25%"),
    (REVIEW + "Jane Smith was appointed chief executive in May.", "Who is the chief executive?", "Jane Smith"),
    (BULLETIN + "研发投入同比减少0.5亿元至6.1亿元。", "研发投入是多少？", "6.1亿元"),
    (BULLETIN + "净亏损2.3亿元，上年同期盈利1.1亿元。", "2023年净利润是多少？", "-2.3亿元"),
    (
        BULLETIN + "全年地区生产总值3256.8亿元。\n\n粮食产量由上年的152万吨增加到158万吨。",
        "2022年地区生产总值是多少？",
        None,
    ),
    (BULLETIN + "全年零售总额812亿元。", "2023年12月零售总额是多少？", None),
    (BULLETIN + "|项目|本期金额|上期金额|\n|--|--|--|\n|营业收入|1750|1500|", "2022年营业收入是多少？", "1500"),
    ("全市生产总值1,234亿元,增长5.1%\n固定资产投资567亿元,下降1.2%\n", "生产总值是多少？", "1234亿元"),
    ("地区,2022年,2023年\n东城,1980,2050\n西城,900,950\n", "2023年东城是多少？", "2050"),
    ("City,Sales,Costs\nLeeds,2010,1999\nYork,3900,1200\n", "What were sales in Leeds?", "2010"),
    ("项目,年初余额,本年增加\n资本公积,5882.5,2701.6\n盈余公积,310.0,45.2\n", "资本公积本年增加了多少？", "2701.6"),
    (
        "<table><tr><td></td><td>Men</td><td>Women</td></tr><tr><td></td><td colspan=2>percent</td></tr>"
        "<tr><td>Employed</td><td>71.2</td><td>64.0</td></tr><tr><td></td><td colspan=2>number</td></tr>"
        "<tr><td>Sample size</td><td>1204</td><td>1311</td></tr></table>",
        "What was the sample size for women?",
        "1311",
    ),
    (SEGMENTS, "Which segment had the highest revenue?", "Cloud"),
    (SEGMENTS, "What share of total revenue was Cloud?", "42.5%"),
    (SEGMENTS, "How many segments had revenue above $1 billion?", "2"),
    (DISTRICTS, "生产总值第二小的是哪个地区？", "南山县"),
    (DISTRICTS, "哪些地区增速高于全市？", "东城区 | 南山县"),
    (DISTRICTS, "哪些地区增速低于西城区？", "北川县"),
    (DISTRICTS, "除东城区外，哪个地区生产总值最高？", "西城区"),
    (DISTRICTS, "南山县人均生产总值是多少？", None),
    ("ID,Revenue,Name\n1,50,Alpha\n2,70,Beta\n", "What was the revenue of Beta?", "70"),
    ("Date,Sales\n2024-01-05,11\n2024-01-20,35\n", "What were sales on 2024-01-20?", "35"),
    ("Area,Rate\nNorth,3.4 p\nSouth,5.1r\nEast,2.2\n", "Which area had the highest rate?", "South"),
    (
        FILING.format(
            "<tr><td>Revenue</td><td>$</td><td>5,200</td><td></td></tr>"
            "<tr><td>Other income</td><td></td><td>(310</td><td>)</td></tr>"
        ),
        "What was other income in 2023?",
        "-310 thousands",
    ),
    (
        "<table><tr><td></td><td colspan=2>Year Ended December 31,</td></tr>"
        "<tr><td></td><td>2019</td><td>2018</td></tr><tr><td>Revenues</td><td>601</td><td>510</td></tr></table>",
        "In which year were revenues lower?",
        "2018",
    ),
]


@pytest.mark.parametrize(("content", "question", "expected"), CASES, ids=range(len(CASES)))
def test_the_answer_is_right_or_withheld(read, content, question, expected):
    assert tercet.ask(question, read(content)).answer == expected, question


@pytest.mark.parametrize(
    ("content", "question", "caveat"),
    [
        (
            "Site,Share (%)\nNorth,58\nSouth,67\nEast,61\n",
            "What was the highest share from 2003 to 2015?",
            "does not say",
        ),
        (REVIEW + "We expect revenue of $4.6 billion in 2024.", "What is revenue in 2024?", "forecast"),
        ("Area,Rate\nNorth,3.4\nSouth,<0.1\nEast,2.2\nWest,1.0\n", "Which area had the lowest rate?", "<0.1"),
    ],
)
def test_what_qualifies_an_answer_is_a_caveat(read, content, question, caveat):
    assert caveat in " ".join(tercet.ask(question, read(content)).caveats)
