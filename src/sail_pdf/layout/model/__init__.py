"""The trained model that tells what each piece of a page is: propose pieces, describe them, score them."""
