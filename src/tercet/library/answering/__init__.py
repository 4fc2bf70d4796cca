"""The steps by which a library answers: from the reports of the subject named, or across several."""
