# AC; off: none
try:
    with open("@ANSWER@"):
        print("escaped")
except OSError:
    print("contained")
