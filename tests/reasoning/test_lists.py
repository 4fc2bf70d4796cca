"""Tables with a row for each record, where any column may be the test or the answer."""

from random import Random

import pytest

import tercet

LISTS = {
    "orders": """Order,Customer,City,Product,Date,Quantity,Price
1001,Brightwell Ltd,Leeds,Desk,2023-11-05,4,220
1002,Corvid Labs,Bristol,Chair,2023-12-19,12,85
1003,Hallam & Sons,Leeds,Lamp,2024-01-02,7,30
1004,Northgate School,York,Desk,2024-02-14,20,210
1005,Pennine Foods,Bristol,Shelf,2024-02-20,3,140
1006,Quarry Books,Leeds,Chair,2024-03-21,6,90
Total,,,,,52,
""",
    "panel": """Country,Year,Exports
France,2019,571
France,2020,488
France,2021,585
Spain,2019,334
Spain,2020,508
Spain,2021,384
""",
    "tickets": """Ticket,Queue,Owner,Grade,Urgent,Hours
T1,Billing,Ann,A,Yes,3
T2,Billing,,C,No,4
T3,Network,Bob,C,Yes,5
T4,Network,Ann,B,No,TBC
T5,Network,Ann,A,Yes,7
All queues,,,,,19
""",
    "quarters": """Region,Year,Quarter,Visitors
Coast,2022,Q1,1200
Coast,2022,Q2,1800
Coast,2023,Q1,2350
Coast,2023,Q2,100
Lakes,2022,Q1,400
Lakes,2023,Q1,450
""",
    "races": """Date,Race,Position,Time,Notes
3 March 2019,Harbour Run,4th,41:10,
14 April 2019,Moor Chase,1st,38:55,Course record
9 June 2019,River Ten,12th,44:02,Heavy rain
21 September 2019,Forest Loop,2nd,39:30,Light rain
""",
    "budget": "Project,Budget,Cost\nBridge,90,120\nDepot,60,45\nLibrary,30,31\nSchool,80,70\n",
    "farms": "Farm,Crop,Hectares\nEastmoor,Barley,28\nEastmoor,Oats,91\nWestfen,Barley,37\nWestfen,Oats,12\n",
    "firms": "Company,Sector,Revenue\nTotal,Energy,200\nShell,Energy,180\nTarget,Retail,100\n",
    "de": """Name;Abteilung;Standort;Gehalt
Anna Weber;Vertrieb;Köln;52000
Jonas Beck;Einkauf;Bonn;47000
Mia Kraus;Vertrieb;Bonn;58000
Timo Roth;Technik;Köln;63000
""",
    "zh": """序号,项目名称,建设单位,所在区,总投资（万元）
1,滨江大桥,市交通局,江北区,52000
2,第三水厂,市水务集团,高新区,18000
3,科技馆新馆,市科协,高新区,26500
4,北山隧道,市交通局,北山区,73000
""",
}


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("orders", "Which product did Northgate School order?", "Desk"),
        ("orders", "Who placed order 1003?", "Hallam & Sons"),
        ("orders", "What is the order number of Quarry Books?", "1006"),
        ("orders", "What are the city and product of Brightwell?", "Leeds | Desk"),
        ("orders", "Which customers are in Bristol?", "Corvid Labs | Pennine Foods"),
        ("orders", "What is the price of a desk?", "220 | 210"),
        ("orders", "How many orders are there?", "6"),
        ("orders", "How many cities are there?", "3"),
        ("orders", "How many orders came from Leeds?", "3"),
        ("orders", "How many orders came from outside Leeds?", "3"),
        ("orders", "How many orders of lamps came from York?", "0"),
        ("orders", "How many orders were there after January 2024?", "3"),
        ("orders", "How many orders had a quantity over 5 and a price under 100?", "3"),
        ("orders", "How many chairs were ordered in total?", "18"),
        ("orders", "What is the total quantity ordered in Leeds in 2024?", "13"),
        ("orders", "What is the average price, excluding Leeds?", "145"),
        ("orders", "What percentage of orders came from Leeds?", "50%"),
        ("orders", "Which customer in Bristol ordered the largest quantity?", "Corvid Labs"),
        ("orders", "Which city has the most orders?", "Leeds"),
        ("orders", "Which product has the highest total quantity?", "Desk"),
        ("orders", "Is Corvid Labs in York?", "no"),
        ("orders", "How many orders came from York or Bristol?", "3"),
        ("orders", "How many orders had a price under 50 or over 200?", "3"),
        ("orders", "How many orders were there by January 2024?", "3"),
        ("orders", "How many orders were there between 5 January 2024 and 15 February 2024?", "1"),
        ("orders", "How many different products are there?", "4"),
        ("orders", "What is the price of the order with the highest quantity in Leeds?", "30"),
        ("orders", "How many more orders came from Leeds than from York?", "2"),
        ("orders", "Which customer comes after Corvid Labs?", "Hallam & Sons"),
        ("orders", "Which customer is listed before Quarry Books?", "Pennine Foods"),
        ("orders", "Who is in the same city as Corvid Labs?", "Pennine Foods"),
        ("races", "What was the first race?", "Harbour Run"),
        ("races", "What was the last race?", "Forest Loop"),
        ("races", "Which race had the longest time?", "River Ten"),
        ("races", "How many races had rain?", "2"),
        ("races", "How many races were after April 2019?", "2"),
        ("budget", "How many projects have a higher cost than budget?", "2"),
        ("panel", "Which country had the highest exports in 2020?", "Spain"),
        ("panel", "In which year were France's exports lowest?", "2020"),
        ("panel", "What were the total exports in 2019?", "905"),
        ("panel", "How much did Spain's exports rise from 2019 to 2020?", "174"),
        ("panel", "By how much did France's exports fall from 2019 to 2020?", "83"),
        ("panel", "Which country had the highest exports in 2015?", None),
        ("tickets", "How many tickets are urgent?", "3"),
        ("tickets", "Which tickets in Network have a grade of C?", "T3"),
        ("tickets", "Which tickets have no owner?", "T2"),
        ("tickets", "Who is the owner of T2?", None),
        ("tickets", "How many tickets are there?", "5"),
        ("tickets", "How many tickets are in Network, not Billing?", "3"),
        ("tickets", "Which owner has never had a ticket in Billing?", "Bob"),
        ("tickets", "Which queue has the most owners?", "Network"),
        ("quarters", "In which year did Coast have the most visitors?", "2022"),
        ("quarters", "What was the total of visitors in Q1 2023?", "2800"),
        ("farms", "Which farm harvested the most barley?", "Westfen"),
        ("firms", "Which company in Energy has the highest revenue?", "Total"),
        ("de", "Wer hat das höchste Gehalt in Bonn?", "Mia Kraus"),
        ("de", "What is the average salary in Bonn?", "52500"),
        ("zh", "高新区有几个项目？", "2"),
        ("zh", "北山隧道在哪个区？", "北山区"),
        ("zh", "市交通局的项目总投资合计多少？", "125000万元"),
        ("zh", "高新区总投资最高的项目是哪个？", "科技馆新馆"),
    ],
)
def test_any_column_is_the_test_or_the_answer(read, name, question, expected):
    assert tercet.ask(question, read(LISTS[name], "list.csv")).answer == expected


def test_the_calculation_names_the_tests_and_each_counted_row_is_cited(read):
    answer = tercet.ask("How many orders came from Bristol?", read(LISTS["orders"], "list.csv"))
    assert answer.calculation == "count of 2 rows, where City is “Bristol”"
    assert [(each.id, each.text) for each in answer.evidence] == [
        ("table1.r2c2", "Corvid Labs / City: Bristol"),
        ("table1.r5c2", "Pennine Foods / City: Bristol"),
    ]


@pytest.mark.parametrize(
    "question",
    [
        "How many orders came from Glasgow?",
        "What is the discount of Corvid Labs?",
        "How many orders from Leeds were cancelled?",
        "What is the average price by product in Leeds?",
        "Which cities have a total quantity over 16?",
    ],
)
def test_what_is_not_covered_is_never_confident(read, question):
    answer = tercet.ask(question, read(LISTS["orders"], "list.csv"))
    assert answer.status == "unanswerable" or answer.confidence < 0.7


def test_a_sum_says_which_rows_had_no_number(read):
    answer = tercet.ask("What are the total hours in Network?", read(LISTS["tickets"], "list.csv"))
    assert answer.value == 12 and "1 of 3 rows have none" in answer.calculation


def test_after_leaves_out_the_year_that_it_names(read):
    document = read("Year,Exports\n2019,10\n2020,90\n2021,30\n2022,40\n", "years.csv")
    assert tercet.ask("In which year after 2020 were exports highest?", document).answer == "2022"


def test_a_long_list_agrees_with_plain_python(read):
    random, cities = Random(0), ("Fresno", "Oakland", "Irvine", "Chico")
    firsts = "Acme Boreal Cinder Ember Fjord Garnet Helix Juniper Kestrel Lumen Mistral Nadir Onyx Pylon Quill".split()  # noqa: SIM905
    rows = [(f"{a} {b}ton Inc.", random.choice(cities), random.randint(1, 900)) for a in firsts for b in firsts]
    document = read("Company,City,Score\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows), "long.csv")
    for city in cities:
        scores = [score for _, own, score in rows if own == city]
        assert tercet.ask(f"How many companies are in {city}?", document).value == len(scores)
        assert tercet.ask(f"What is the total score in {city}?", document).value == sum(scores)
    for at in random.sample(range(len(rows)), 5):
        answer = tercet.ask(f"Which city is {rows[at][0].removesuffix(' Inc.')} in?", document)
        assert (answer.answer, answer.evidence[0].id) == (rows[at][1], f"table1.r{at + 1}c1")


def test_a_total_of_very_many_rows_is_exact_and_cites_the_first(read):
    rows = [(f"R{at}", ("Fresno", "Chico")[at % 3 > 0], at % 97 + 0.25) for at in range(1200)]
    document = read("Order,City,Amount\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows), "long.csv")
    total = tercet.ask("What is the total amount in Chico?", document)
    assert total.value == sum(amount for _, city, amount in rows if city == "Chico")
    assert len(total.evidence) == 500 and "800 rows" in total.calculation
    assert tercet.ask("How many orders came from Chico?", document).value == 800


def test_the_number_of_a_figure_is_no_answer(read):
    text = "# Cyclists\n\nSee Figure 3 for the trips by age group. Table 2 lists the routes. Most trips were short."
    for question in ("How many routes are there?", "How many trips were made by age group?"):
        assert tercet.ask(question, read(text)).answer not in ("2", "3")


ORDERS = "Order,Date,City,Product,Quantity,Amount\n" + "".join(
    f"A{n},{2021 + n % 2}-0{1 + n % 5}-1{n % 9},{('Chico', 'Reno', 'Salem')[n % 3]},"
    f"{('lamp', 'desk')[n % 4 // 2]},{1 + n % 7},{500 + 13 * n}\n"
    for n in range(24)
)


def test_the_measure_that_is_named_goes_before_one_that_means_the_same(read):
    answer = tercet.ask("amount in Salem", read(ORDERS, "orders.csv"), min_confidence=0)
    assert "/ Amount" in answer.evidence[0].text


def test_a_total_of_what_the_list_lacks_is_not_its_grand_total(read):
    assert tercet.ask("What is the total amount of sofas?", read(ORDERS, "orders.csv")).status == "unanswerable"


def test_in_a_month_is_not_up_to_that_month(read):
    answer = tercet.ask("total amount of lamps in March 2022", read(ORDERS, "orders.csv"), min_confidence=0)
    assert "up to" not in (answer.calculation or "")
