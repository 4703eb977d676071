#pragma once

#include "messages/text/wording.hpp"
