import random
from email import policy
from email.message import EmailMessage

import pytest


def mail(text, subject="Café notes", **settings):
    message = EmailMessage()
    message["Received"], message["Subject"] = "from mail.example.org", subject
    message.set_content(text, **settings)
    return message


@pytest.mark.parametrize("name", ["a.eml", "a"])
def test_the_body_is_the_text_and_the_rest_is_listed(read, name):
    message = mail("Bees fly.\n")
    message.add_alternative("<p>Bees fly.</p>", subtype="html")
    message.add_attachment(b"%PDF-", "application", "pdf", filename="map.pdf")
    doc = read(name, bytes(message))
    assert (doc.text, doc.user_data["fields"]) == ("Bees fly.", {"subject": "Café notes"})
    assert [e["text"] for e in doc.user_data["left_out"]] == ["Subject: Café notes", "map.pdf"]


def test_html_is_read_when_the_plain_text_is_a_stub(read, outline):
    pytest.importorskip("turbohtml")
    message = mail("Use a browser.")
    message.add_alternative("<h1>Bees</h1>" + "<p>They fly." * 20, subtype="html")
    assert outline(read("a.eml", bytes(message)))[:2] == [
        ("heading1", "Bees"),
        ("paragraph", "They fly."),
    ]


def test_flowed_lines_are_joined(read):
    head = "Content-Type: text/plain; format=flowed; delsp=yes\n\n"
    assert read("a.eml", head + "Bees  \nfl \ny.\n-- \nAnn").text == "Bees fly.\n-- \nAnn"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \n"])
def test_line_ends_and_padding_divide_no_word(read, end):
    head = f"Content-Transfer-Encoding: quoted-printable{end}{end.lstrip(' ')}"
    assert read("a.eml", head + f"Caf=C3=A9 be={end}es{end}").text == "Café bees"


def test_a_wrong_character_set_is_refused_until_it_is_named(read):
    with pytest.raises(ValueError, match="--encoding"):
        read("a.eml", b"Subject: x\n\nCaf\xe9")
    assert read("a.eml", b"Subject: x\n\nCaf\xe9", encoding="cp1252").text == "Café"


def test_every_word_of_a_random_mail_comes_out_once_and_in_order(read):
    for seed in range(40):
        rng = random.Random(seed)
        words = [rng.choice(["café", "a=b", "From", "--", "£2"]) + str(n) for n in range(90)]
        first, second, third = (
            "".join(word + rng.choice("   \n") for word in words[i : i + 30]) for i in (0, 30, 60)
        )
        settings = {
            "charset": rng.choice(["utf-8", "iso-8859-1", "cp1252"]),
            "cte": rng.choice(["8bit", "base64", "quoted-printable"]),
        }
        message = mail(first, **settings)
        if rng.random() < 0.5:
            message.add_alternative(f"<p>{first}", subtype="html")
        message.add_attachment(b"secret", "image", "png")
        message.add_attachment(second, disposition="inline", **settings)
        message.add_attachment(mail(third, "Forwarded", **settings))
        data = message.as_bytes(policy=rng.choice([policy.SMTP, policy.default]))
        assert read("a.eml", data).text.split() == words, seed


def test_a_plain_part_that_only_points_to_the_html_loses(read):
    pytest.importorskip("turbohtml")
    message, text = EmailMessage(), "The hives were opened on Monday and all were well. " * 3
    message.set_content("This message is best viewed in HTML.")
    message.add_alternative(f"<p>{text}</p>", subtype="html")
    assert read("a.eml", bytes(message)).text == text.strip()
